package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.upsert.SharedUpserts;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the writers of a batch write's tasks.
 *
 * @param endpoint where the tasks of an upsert claim their sessions; null for any other write
 */
record BatchWriters(
    WriteJob job, WriteHandle handle, @Nullable String endpoint, WriteMetrics metrics)
    implements DataWriterFactory {
  @Override
  public DataWriter<InternalRow> createWriter(int task, long taskId) {
    MaxCompute service = Tasks.connect(job.settings());
    TaskWriter writer =
        new BatchWrite(service, job.spec())
            .openTask(handle, task, Tasks.attempt(), Tasks.spoolDirectory());
    DataWriter<InternalRow> sink =
        endpoint == null
            ? new Uploading(this, writer, service)
            : new Upserting(this, writer, service, endpoint, task);
    return job.isKeyed() ? new DeduplicatingWriter(job, sink) : sink;
  }

  private static class Uploading extends RowSinkWriter {
    final TaskWriter writer;

    Uploading(BatchWriters write, TaskWriter writer, MaxCompute service) {
      super(write.job, writer, service, write.metrics);
      this.writer = writer;
    }

    @Override
    TaskMessage upload() {
      return TaskMessage.of(writer.finish());
    }

    @Override
    public void close() {
      writer.close();
    }
  }

  private static final class Upserting extends Uploading {
    private final MaxCompute service;
    private final String endpoint;
    private final int task;
    private final Predicate<InternalRow> deletes;

    /**
     * Shows whether a retry has the same rows. It sums their hashes, since their order may differ.
     */
    private long digest;

    Upserting(
        BatchWriters write, TaskWriter writer, MaxCompute service, String endpoint, int task) {
      super(write, writer, service);
      this.service = service;
      this.endpoint = endpoint;
      this.task = task;
      deletes = write.job.deletes();
    }

    @Override
    void endRow(InternalRow row) {
      // The rows come from the sorter of a DeduplicatingWriter, which gives only this form.
      UnsafeRow bytes = (UnsafeRow) row;
      digest +=
          XXH64.hashUnsafeWords(
              bytes.getBaseObject(), bytes.getBaseOffset(), bytes.getSizeInBytes(), 0);
      if (deletes.test(row)) {
        writer.endDelete();
      } else {
        writer.endRow();
      }
    }

    @Override
    TaskMessage upload() {
      return TaskMessage.of(
          writer.finishInto(
              partitions ->
                  UpsertClaims.claim(
                      endpoint, new SharedUpserts.Claim(task, digest, partitions), service)));
    }
  }
}
