package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.TimeTravel;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.read.MaxComputeScanBuilder;
import io.maxcompute.connector.spark.read.ScanRules;
import io.maxcompute.connector.spark.runtime.InsertClause;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import io.maxcompute.connector.spark.write.BucketShuffle;
import io.maxcompute.connector.spark.write.MaxComputeWriteBuilder;
import io.maxcompute.connector.spark.write.OverwriteRules;
import io.maxcompute.connector.spark.write.SinkProgress;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.streaming.ReportsSinkMetrics;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table, view or query result, with the columns that Spark should see. */
abstract class MaxComputeTable implements SupportsRead, SupportsWrite, ReportsSinkMetrics {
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
  final Map<String, String> options;
  private final SinkProgress progress = new SinkProgress();

  /**
   * @param schema checked only by a read or a write, whose rules differ
   * @param options those of the catalog or the source, as they were given
   */
  MaxComputeTable(
      Settings settings, Relation relation, StructType schema, Map<String, String> options) {
    this.settings = settings;
    this.relation = relation;
    this.schema = schema;
    this.options = options;
    ScanRules.register();
    BucketShuffle.register();
  }

  /**
   * Whether Spark turns a batch overwrite of this table into a dynamic one when its own setting
   * says so.
   */
  abstract boolean sparkAppliesItsMode();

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

  /** A stream's plan takes these as they are, and fails on a CHAR that is not a marked string. */
  @Override
  public Column[] columns() {
    return Arrays.stream(SparkTypes.asPlanned(schema).fields())
        .map(
            field ->
                Column.create(
                    field.name(),
                    field.dataType(),
                    field.nullable(),
                    SparkTypes.commentOf(field),
                    field.metadata().json()))
        .toArray(Column[]::new);
  }

  /** The columns that a query can name. */
  StructType readableSchema() {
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
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    Settings read = SparkSettings.over(settings, given.asCaseSensitiveMap());
    return MaxComputeScanBuilder.create(
        read,
        TimeTravel.apply(relation, read, SparkSettings.zone()),
        SparkTypes.asPlanned(readableSchema()));
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (!(relation instanceof Relation.Table table)) {
      throw queryIsNoTarget();
    }
    TimeTravel.refuseWrite(settings);
    Optional<InsertClause> insert = InsertClause.current();
    Map<String, String> given = writeOptions(insert, info.options());
    return MaxComputeWriteBuilder.of(
        SparkSettings.over(SparkSettings.withSessionsPartition(settings), given),
        table.info(),
        info,
        overwriteRules(insert, given),
        progress);
  }

  @Override
  public Map<String, String> metrics() {
    return progress.metrics();
  }

  static OptionException queryIsNoTarget() {
    return new OptionException("Cannot write to a 'query'. Name a 'table' instead.");
  }

  /** The options that were given for this write. */
  Map<String, String> writeOptions(Optional<InsertClause> insert, CaseInsensitiveStringMap passed) {
    return passed.asCaseSensitiveMap();
  }

  OverwriteRules overwriteRules(Optional<InsertClause> insert, Map<String, String> given) {
    return OverwriteRules.of(insert, given, options, sparkAppliesItsMode());
  }

  @Override
  public String toString() {
    return name();
  }
}
