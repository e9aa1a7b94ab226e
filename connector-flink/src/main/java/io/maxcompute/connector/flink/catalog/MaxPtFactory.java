package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.config.Settings;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;

/** Makes {@link MaxPt} with the catalog's settings, and any other function as Flink would. */
record MaxPtFactory(Settings settings) implements FunctionDefinitionFactory {
  /** Flink tells the factory no database, so the catalog's answer carries it. */
  static final class Reference extends CatalogFunctionImpl {
    private final String database;

    Reference(String database) {
      super(MaxPt.class.getName());
      this.database = database;
    }
  }

  @Override
  public FunctionDefinition createFunctionDefinition(
      String name, CatalogFunction function, FunctionDefinitionFactory.Context context) {
    return function instanceof Reference own
        ? new MaxPt(settings, own.database)
        : UserDefinedFunctionHelper.instantiateFunction(
            context.getClassLoader(), null, name, function);
  }
}
