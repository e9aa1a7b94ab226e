package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.List;
import org.apache.spark.sql.connector.distributions.Distribution;
import org.apache.spark.sql.connector.distributions.Distributions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RequiresDistributionAndOrdering;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/** Chooses the protocol of a write and the shuffle that it needs. It sends nothing. */
final class MaxComputeWrite implements Write, RequiresDistributionAndOrdering {
  private final WriteJob job;
  private final LogicalWriteInfo info;

  MaxComputeWrite(WriteJob job, LogicalWriteInfo info) {
    this.job = job;
    this.info = info;
  }

  @Override
  public Distribution requiredDistribution() {
    if (!job.upserts() && !job.spec().needsClustering(job.settings())) {
      return Distributions.unspecified();
    }
    List<String> keys =
        needsOneTask() ? job.table().primaryKey() : Columns.names(job.spec().dynamicColumns());
    return Distributions.clustered(
        keys.stream()
            .map(
                name ->
                    SparkTypes.reference(
                        job.schema().fieldNames()[SparkTypes.indexOf(job.schema(), name)]))
            .toArray(NamedReference[]::new));
  }

  @Override
  public int requiredNumPartitions() {
    return needsOneTask() ? 1 : 0;
  }

  private boolean needsOneTask() {
    return job.upserts() && job.spec().dynamicColumns().isEmpty();
  }

  @Override
  public SortOrder[] requiredOrdering() {
    return new SortOrder[0];
  }

  @Override
  public BatchWrite toBatch() {
    return job.upserts() ? new UpsertWrite(job) : new BlockWrite(job);
  }

  @Override
  public StreamingWrite toStreaming() {
    return job.spec().overwrites() || job.upserts()
        ? new RepeatableStream(toBatch())
        : new AppendStream(job, info);
  }

  @Override
  public String description() {
    return toString();
  }

  @Override
  public String toString() {
    return "MaxCompute "
        + (job.upserts() ? "UPSERT" : job.spec().mode())
        + " "
        + new TablePartition(job.table().id(), job.spec().fixed());
  }
}
