package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.Settings;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** {@code CALL mc.sys.run_sql('...')}. */
record RunSql(Settings settings) implements UnboundProcedure, BoundProcedure {
  static final String NAME = "run_sql";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "Runs one statement in MaxCompute, and returns the id of its instance";
  }

  @Override
  public BoundProcedure bind(StructType arguments) {
    return this;
  }

  @Override
  public ProcedureParameter[] parameters() {
    return new ProcedureParameter[] {ProcedureParameter.in("sql", DataTypes.StringType).build()};
  }

  @Override
  public boolean isDeterministic() {
    return false;
  }

  @Override
  public Iterator<Scan> call(InternalRow arguments) {
    String sql = arguments.isNullAt(0) ? "" : arguments.getString(0);
    return List.<Scan>of(new Result(MaxComputeSql.run(settings, sql))).iterator();
  }

  /** A plan prints this. */
  @Override
  public String toString() {
    return NAME;
  }

  private record Result(String instance) implements LocalScan {
    @Override
    public StructType readSchema() {
      return new StructType().add("instance_id", DataTypes.StringType, false);
    }

    @Override
    public InternalRow[] rows() {
      return new InternalRow[] {
        new GenericInternalRow(new Object[] {UTF8String.fromString(instance)})
      };
    }
  }
}
