package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.service.MaxCompute;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.jspecify.annotations.Nullable;

/** {@code CALL mc.sys.run_sql('...')}. */
public final class RunSql implements Procedure {
  static final ObjectPath PATH = new ObjectPath("sys", "run_sql");

  private final MaxCompute service;

  RunSql(MaxCompute service) {
    this.service = service;
  }

  /**
   * Returns the id of the statement's instance. Flink cancels a call by an interrupt, which stops
   * it.
   */
  public String[] call(ProcedureContext context, @Nullable String sql) {
    return new String[] {service.sql().execute(sql).id()};
  }
}
