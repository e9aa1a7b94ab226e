package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Operation;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.read.KeyBound;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Pushdown;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanEstimate;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.TransferMetrics;
import java.util.Arrays;
import java.util.Collection;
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
  private final ScanSpec spec;
  private final Relation relation;
  private final StructType schema;
  private final Projection projection;
  private final ScanPlanner planner;

  private final long limit;
  private final int parallelism = SparkSession.active().sparkContext().defaultParallelism();
  private @Nullable List<PartitionSpec> selected;
  private @Nullable List<PartitionSpec> afterRuntimeFilters;
  private @Nullable Statistics statistics;
  private volatile boolean streaming;

  MaxComputeScan(DriverClient client, ScanSpec spec) {
    this.client = client;
    this.spec = spec;
    relation = spec.relation();
    schema = spec.schema();
    selected = spec.partitions();
    limit = spec.limit();
    projection =
        Projection.of(relation, Stream.of(schema.fieldNames()).map(RowChange::columnOf).toList());
    planner =
        new ScanPlanner(
            client.service(),
            relation,
            projection,
            spec.kind(),
            new Pushdown(spec.rowFilter(), true));
  }

  ScanSpec spec() {
    return spec;
  }

  MaxComputeScan with(ScanSpec other) {
    return new MaxComputeScan(client, other);
  }

  MaxComputeScan pruned(Collection<PartitionFilter> filters) {
    return with(spec.pruned(client.service(), filters));
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public String description() {
    return "MaxCompute"
        + (relation.partitionColumns().isEmpty() ? "" : " PartitionFilters: " + spec.filters())
        + (limit == ScanPlanner.NO_LIMIT ? "" : " Limit: " + limit)
        + (streaming ? "" : " Transport: " + planner.explainInFull(partitions(), limit));
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    // Without this answer Spark plans the tasks to find out, under EXPLAIN and before pruning.
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return TransferMetrics.ofScan();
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
    PartitionPruner pruner =
        new PartitionPruner(SparkFilters.translate(runtimeFilters), relation.partitionColumns());
    afterRuntimeFilters = selected().stream().filter(pruner::mayMatch).toList();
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

  List<ReadSplit> splits() {
    return client.cancellably(() -> planner.plan(partitions(), limit, parallelism));
  }

  List<ReadSplit> splitsAt(List<KeyBound> bounds) {
    return client.cancellably(() -> planner.planBounds(partitions(), bounds));
  }

  Transport transport() {
    return planner.transport(partitions(), limit);
  }

  boolean countsByReading() {
    return planner.countsByReading(partitions());
  }

  synchronized List<PartitionSpec> partitions() {
    return afterRuntimeFilters == null ? selected() : afterRuntimeFilters;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(client.service().settings(), schema, projection);
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    streaming = true;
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
        && spec.kind() == that.spec.kind()
        && sentFilter().equals(that.sentFilter())
        && Objects.equals(spec.partitions(), that.spec.partitions());
  }

  @Override
  public int hashCode() {
    return Objects.hash(relation, schema, limit);
  }

  private String sentFilter() {
    return new SafeFilter(spec.rowFilter(), relation.columns()).toSql();
  }
}
