package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.read.MaxComputeScanBuilder;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import io.maxcompute.connector.spark.write.MaxComputeWriteBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A table, view or query result, with the columns that Spark should see. */
class MaxComputeTable implements SupportsRead, SupportsWrite {
  private static final Set<TableCapability> CAPABILITIES =
      Set.of(
          TableCapability.BATCH_READ,
          TableCapability.MICRO_BATCH_READ,
          TableCapability.BATCH_WRITE,
          TableCapability.STREAMING_WRITE,
          TableCapability.TRUNCATE,
          TableCapability.OVERWRITE_BY_FILTER,
          TableCapability.OVERWRITE_DYNAMIC);

  final Settings settings;
  private final Relation relation;
  private final StructType schema;
  private final @Nullable String overwriteMode;

  /**
   * @param schema checked only by a read or a write, whose rules differ
   * @param overwriteMode for a write without that option; null for the session's
   */
  MaxComputeTable(
      Settings settings, Relation relation, StructType schema, @Nullable String overwriteMode) {
    this.overwriteMode = overwriteMode;
    this.settings = settings;
    this.relation = relation;
    this.schema = schema;
  }

  static Transform[] identities(List<String> columns) {
    return columns.stream()
        .map(name -> Expressions.identity(Sql.name(name)))
        .toArray(Transform[]::new);
  }

  @Override
  public String name() {
    return relation.toString();
  }

  @Override
  @SuppressWarnings("deprecation")
  public StructType schema() {
    return schema;
  }

  @Override
  public Transform[] partitioning() {
    return identities(
        relation.partitionColumns().stream()
            .map(key -> SparkTypes.indexOf(schema, key.name()))
            .filter(position -> position >= 0)
            .map(position -> schema.fieldNames()[position])
            .toList());
  }

  @Override
  public Map<String, String> properties() {
    return relation instanceof Relation.Table table ? TableProperties.of(table.info()) : Map.of();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new MaxComputeScanBuilder(SparkSettings.over(settings, options), relation, schema);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (!(relation instanceof Relation.Table table)) {
      throw new OptionException("Cannot write to a 'query'. Name a 'table' instead.");
    }
    return MaxComputeWriteBuilder.of(
        SparkSettings.over(settings, info.options()), table.info(), info, isDynamicOverwrite(info));
  }

  final boolean isDynamicOverwrite(LogicalWriteInfo info) {
    String mode =
        info.options().getOrDefault(SparkSettings.OVERWRITE_MODE, defaultOverwriteMode()).strip();
    if (!mode.equalsIgnoreCase("static") && !mode.equalsIgnoreCase("dynamic")) {
      throw new OptionException(
          "Cannot use '"
              + mode
              + "' for option '"
              + SparkSettings.OVERWRITE_MODE
              + "': write static or dynamic.");
    }
    return mode.equalsIgnoreCase("dynamic");
  }

  /** For {@code save()}, Spark asks for a truncate whatever the session's mode is. */
  private String defaultOverwriteMode() {
    return overwriteMode != null
        ? overwriteMode
        : SparkSession.active().conf().get("spark.sql.sources.partitionOverwriteMode");
  }

  @Override
  public String toString() {
    return name();
  }
}
