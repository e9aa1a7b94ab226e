package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.upsert.SharedUpserts;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** A batch append, upsert or overwrite: every task uploads, then the driver publishes. */
class MaxComputeBatchWrite implements org.apache.spark.sql.connector.write.BatchWrite {

  private final WriteJob job;
  private final DriverClient client;
  private final BatchWrite write;
  private @Nullable WriteHandle handle;
  private @Nullable UpsertClaims claims;

  MaxComputeBatchWrite(WriteJob job) {
    this.job = job;
    client = new DriverClient(job.settings());
    write = new BatchWrite(client.service(), job.spec());
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    WriteHandle begun = begin(info);
    claims = job.upserts() ? new UpsertClaims(client.service(), job.spec()) : null;
    return new Writers(job, begun, claims == null ? null : claims.endpointName, new WriteMetrics());
  }

  final WriteHandle begin(PhysicalWriteInfo info) {
    handle =
        client.cancellably(() -> write.begin(info.numPartitions(), TaskMessage.mostRowBytes()));
    return handle;
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    WriteHandle begun = Objects.requireNonNull(handle);
    if (claims != null) {
      claims.close();
    }
    client.publish(
        begun.route() == WriteHandle.Route.STAGED, () -> write.commit(begun, results(messages)));
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (claims != null) {
      claims.abort();
    } else if (handle != null) {
      write.abort(handle, results(messages));
    }
  }

  private static List<TaskResult> results(WriterCommitMessage... messages) {
    return TaskMessage.decodeAll(messages, TaskResult::fromBytes);
  }

  /** {@code endpoint} is null unless it is an upsert. */
  private record Writers(
      WriteJob job, WriteHandle handle, @Nullable String endpoint, WriteMetrics metrics)
      implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int task, long taskId) {
      MaxCompute service = Tasks.connect(job.settings());
      TaskWriter writer =
          new BatchWrite(service, job.spec())
              .openTask(handle, task, Tasks.attempt(), Tasks.spoolDirectory());
      Predicate<InternalRow> deletes = job.deletes();
      DataWriter<InternalRow> sink =
          new RowSinkWriter(job, writer, service, metrics) {
            /** A sum, since Spark keeps no order. */
            private long digest;

            @Override
            void endRow(InternalRow row) {
              if (endpoint != null) {
                UnsafeRow sorted = (UnsafeRow) row;
                digest +=
                    XXH64.hashUnsafeWords(
                        sorted.getBaseObject(), sorted.getBaseOffset(), sorted.getSizeInBytes(), 0);
              }
              if (deletes.test(row)) {
                writer.endDelete();
              } else {
                writer.endRow();
              }
            }

            @Override
            TaskMessage upload() {
              String name = endpoint;
              TaskResult result =
                  name == null
                      ? writer.finish()
                      : writer.finishInto(
                          partitions ->
                              UpsertClaims.claim(
                                  name,
                                  new SharedUpserts.Claim(task, digest, partitions),
                                  service));
              return new TaskMessage(List.of(result), TaskResult::toBytes);
            }

            @Override
            public void close() {
              writer.close();
            }
          };
      return job.isKeyed() ? new DeduplicatingWriter(job, sink) : sink;
    }
  }
}
