package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.service.MaxCompute;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** The catalog's procedures, which Spark has from 4.0. */
abstract class CatalogProcedures implements ProcedureCatalog {
  private static final Identifier RUN_SQL = Identifier.of(new String[] {"sys"}, RunSql.NAME);

  abstract MaxCompute service();

  @Override
  public UnboundProcedure loadProcedure(Identifier name) {
    if (!name.toString().equalsIgnoreCase(RUN_SQL.toString())) {
      throw new MaxComputeException(
          "Cannot call %s: the only procedure of this catalog is %s.%s."
              .formatted(name, name(), RUN_SQL));
    }
    return new RunSql(service().settings());
  }

  /** For SHOW PROCEDURES, which Spark has from 4.1. */
  public Identifier[] listProcedures(String[] namespace) {
    return new Identifier[] {RUN_SQL};
  }
}
