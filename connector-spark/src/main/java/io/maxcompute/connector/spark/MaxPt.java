package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.PartitionSelection;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The SQL function {@code max_pt('t')}. One use of it asks the service once for each table. */
final class MaxPt implements UnboundFunction, ScalarFunction<UTF8String> {
  static final String NAME = "max_pt";
  private static final long serialVersionUID = 1L;

  private final Settings settings;
  private final String namespace;
  private final ConcurrentHashMap<String, String> answers = new ConcurrentHashMap<>();

  /** An unqualified table is in {@code namespace}. */
  MaxPt(Settings settings, String namespace) {
    this.settings = settings;
    this.namespace = namespace;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public String description() {
    return "max_pt(table) - The greatest value of the table's first partition key that has rows";
  }

  @Override
  public BoundFunction bind(StructType arguments) {
    return this;
  }

  @Override
  public DataType[] inputTypes() {
    return new DataType[] {DataTypes.StringType};
  }

  @Override
  public DataType resultType() {
    return DataTypes.StringType;
  }

  @Override
  public @Nullable UTF8String produceResult(InternalRow arguments) {
    return arguments.isNullAt(0)
        ? null
        : UTF8String.fromString(answers.computeIfAbsent(arguments.getString(0), this::ask));
  }

  private String ask(String name) {
    MaxCompute service = Tasks.connect(settings);
    String[] parts = name.split("\\.", -1);
    TableId table =
        parts.length > 2
            ? TableId.parse(name, settings)
            : service
                .namespaces()
                .resolve(parts.length == 2 ? parts[0] : namespace)
                .table(parts[parts.length - 1]);
    return PartitionSelection.maxPt(service, service.tables().describe(table))
        .orElseThrow(
            () ->
                new MaxComputeException(
                    "Cannot use max_pt on " + table + ": no partition has rows."));
  }
}
