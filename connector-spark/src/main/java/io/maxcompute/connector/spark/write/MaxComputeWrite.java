package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.write.upsert.BucketRouter;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Chooses the protocol of a write and the shuffle that it needs. It sends no rows. */
final class MaxComputeWrite implements Write, RequiresDistributionAndOrdering {
  /** Plans the write, once it is known whether it belongs to a stream. */
  interface Planner {
    WriteJob plan(boolean streaming);
  }

  /**
   * The shuffled bytes for each task. Such a block takes far longer to send than its 0.6 s of the
   * rate limit.
   */
  private static final long REBALANCED_BYTES = 128 << 20;

  private static final int REBALANCE_COLUMNS = 3;

  private final Planner planner;
  private final LogicalWriteInfo info;
  private final SinkProgress progress;
  private @Nullable WriteJob planned;
  private boolean streaming;

  MaxComputeWrite(Planner planner, LogicalWriteInfo info, SinkProgress progress) {
    this.planner = planner;
    this.info = info;
    this.progress = progress;
  }

  /** For a stream, Spark calls {@link #toStreaming} before anything else. */
  WriteJob job() {
    if (planned == null) {
      planned = planner.plan(false);
    }
    return planned;
  }

  @Override
  public Distribution requiredDistribution() {
    List<String> names = rebalanceKeys();
    if (needsShuffle()) {
      List<String> keys = shuffleKeys();
      // Spark takes a number of tasks only together with some column.
      names = keys.isEmpty() ? List.of(anyKey()) : keys;
    }
    return names.isEmpty()
        ? Distributions.unspecified()
        : Distributions.clustered(
            names.stream().map(SparkTypes::reference).toArray(NamedReference[]::new));
  }

  @Override
  public boolean distributionStrictlyRequired() {
    return rebalanceKeys().isEmpty();
  }

  @Override
  public long advisoryPartitionSizeInBytes() {
    return rebalanceKeys().isEmpty() ? 0 : REBALANCED_BYTES;
  }

  /**
   * Spark rebalances only by columns. Any will do, because it splits a task that gets too much.
   * Empty if the write is not rebalanced.
   */
  private List<String> rebalanceKeys() {
    if (needsShuffle() || !job().settings().get(Options.REBALANCE)) {
      return List.of();
    }
    return Stream.of(job().schema().fields())
        .filter(field -> RowOrdering.isOrderable(field.dataType()))
        .map(StructField::name)
        .limit(REBALANCE_COLUMNS)
        .toList();
  }

  @Override
  public int requiredNumPartitions() {
    if (needsShuffle() && shuffleKeys().isEmpty()) {
      return 1;
    }
    // Spark does not merge a stream's small tasks, and any beyond the buckets would be empty.
    return streaming && job().upserts() && job().shuffledPartitionKeys().isEmpty()
        ? BucketRouter.bucketsOf(job().table())
        : 0;
  }

  private boolean needsShuffle() {
    return job().isKeyed() || job().spec().needsClustering(job().settings());
  }

  /**
   * The columns by which rows may be spread. All rows of a partition meet in one task or, in a
   * Delta table, all rows of a key.
   */
  private List<String> shuffleKeys() {
    WriteJob job = job();
    return Stream.concat(
            job.shuffledPartitionKeys().stream(),
            job.comparable(BucketRouter.keyOf(job.table())).stream())
        .toList();
  }

  private String anyKey() {
    WriteJob job = job();
    return field(
            job.isKeyed()
                ? job.table().primaryKey().get(0)
                : TimePartitioning.of(job.table())
                    .map(TimePartitioning::column)
                    .orElse(job.spec().dynamicColumns().get(0).name()))
        .name();
  }

  private StructField field(String name) {
    return job().schema().fields()[SparkTypes.indexOf(job().schema(), name)];
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return new SortOrder[0];
  }

  @Override
  public BatchWrite toBatch() {
    return new MaxComputeBatchWrite(job());
  }

  @Override
  public StreamingWrite toStreaming() {
    WriteJob job = planner.plan(true);
    planned = job;
    streaming = true;
    return job.spec().overwrites() || job.upserts()
        ? new IdempotentStreamingWrite(job, info, progress)
        : new AppendStreamingWrite(job, info, progress);
  }

  @Override
  public String description() {
    return toString();
  }

  @Override
  public String toString() {
    WriteJob job = job();
    boolean staged =
        !job.upserts()
            && (!streaming || job.spec().overwrites())
            && job.spec().isStaged(job.settings());
    return "MaxCompute "
        + (job.upserts() ? "UPSERT" : job.spec().mode())
        + " "
        + new TablePartition(job.table().id(), job.spec().fixed())
        + (staged ? ", staged, which is billed" : "");
  }
}
