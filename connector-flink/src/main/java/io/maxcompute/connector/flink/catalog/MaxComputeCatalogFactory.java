package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.flink.table.MaxComputeTableFactory;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** {@code CREATE CATALOG mc WITH ('type' = 'maxcompute', ...)}. */
public final class MaxComputeCatalogFactory implements CatalogFactory {
  @Override
  public String factoryIdentifier() {
    return MaxComputeTableFactory.IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return MaxComputeTableFactory.connectorOptions();
  }

  @Override
  public Catalog createCatalog(CatalogFactory.Context context) {
    return new MaxComputeCatalog(context.getName(), context.getOptions());
  }
}
