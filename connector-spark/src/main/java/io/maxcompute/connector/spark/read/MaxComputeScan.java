package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Operation;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanEstimate;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.TransferMetrics;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** One read of a table or result. It opens no session until Spark asks for its tasks. */
final class MaxComputeScan
    implements Scan, Batch, SupportsReportStatistics, SupportsRuntimeV2Filtering {
  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  private final DriverClient client;
  private final Relation relation;
  private final StructType schema;
  private final Projection projection;
  private final ScanPlanner planner;
  private final List<String> filters;
  private final long limit;
  private final int parallelism = SparkSession.active().sparkContext().defaultParallelism();
  private @Nullable List<PartitionSpec> selected;
  private @Nullable List<PartitionSpec> afterRuntimeFilters;
  private @Nullable Statistics statistics;

  /**
   * @param selected null when the partitions have not been listed, as for a stream
   */
  MaxComputeScan(
      DriverClient client,
      Relation relation,
      StructType schema,
      @Nullable List<PartitionSpec> selected,
      List<String> filters,
      long limit) {
    this.client = client;
    this.relation = relation;
    this.schema = schema;
    this.selected = selected;
    this.filters = filters;
    this.limit = limit;
    projection = Projection.of(relation, List.of(schema.fieldNames()));
    planner = new ScanPlanner(client.service(), relation, projection);
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public String description() {
    return "MaxCompute"
        + (relation.partitionColumns().isEmpty() ? "" : " PartitionFilters: " + filters)
        + (limit == ScanPlanner.NO_LIMIT ? "" : " Limit: " + limit);
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    // Without this answer Spark plans the tasks to find out, under EXPLAIN and before pruning.
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return TransferMetrics.supported();
  }

  @Override
  public synchronized Statistics estimateStatistics() {
    if (statistics == null) {
      statistics =
          ScanEstimate.of(client.service(), relation, projection, selected())
              .map(this::limited)
              .orElse(new Estimate(OptionalLong.empty(), OptionalLong.empty()));
    }
    return statistics;
  }

  private Estimate limited(ScanEstimate whole) {
    long rows = Math.min(limit, whole.rows());
    long bytes = rows == whole.rows() ? whole.bytes() : whole.bytes() / whole.rows() * rows;
    return new Estimate(OptionalLong.of(bytes), OptionalLong.of(rows));
  }

  @Override
  public NamedReference[] filterAttributes() {
    return Arrays.stream(schema.fieldNames())
        .filter(name -> Columns.indexOf(relation.partitionColumns(), name) >= 0)
        .map(SparkTypes::reference)
        .toArray(NamedReference[]::new);
  }

  @Override
  public synchronized void filter(Predicate[] runtimeFilters) {
    Stream<PartitionSpec> left = selected().stream();
    for (Predicate filter : runtimeFilters) {
      left = left.filter(RuntimeFilters.toTest(filter, relation.partitionColumns()));
    }
    afterRuntimeFilters = left.toList();
  }

  @Override
  public Batch toBatch() {
    checkBatchOptions();
    return this;
  }

  /** Spark builds a scan before it says whether that is for a batch or a stream. */
  void checkBatchOptions() {
    client.service().settings().forOperation(FrontEnd.SPARK, Operation.BATCH_READ);
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return ReadTask.of(planner.pack(splits(), parallelism));
  }

  synchronized List<ReadSplit> splits() {
    List<PartitionSpec> partitions = afterRuntimeFilters == null ? selected() : afterRuntimeFilters;
    return client.cancellably(() -> planner.plan(partitions, limit, parallelism));
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(client.service().settings(), schema, projection);
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    Settings settings =
        client.service().settings().forOperation(FrontEnd.SPARK, Operation.STREAM_READ);
    return new PartitionStream(
        new DriverClient(settings).service(),
        relation,
        projection,
        createReaderFactory(),
        checkpointLocation);
  }

  private synchronized List<PartitionSpec> selected() {
    if (selected == null) {
      selected = relation.partitions(client.service(), PartitionSpec.NONE);
    }
    return selected;
  }

  /** Equal scans let Spark reuse an exchange or a subquery. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MaxComputeScan that
        && relation.equals(that.relation)
        && client.service().settings().equals(that.client.service().settings())
        && schema.equals(that.schema)
        && limit == that.limit
        && Objects.equals(selected, that.selected);
  }

  @Override
  public int hashCode() {
    return Objects.hash(relation, schema, limit);
  }
}
