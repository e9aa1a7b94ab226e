package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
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

  MaxComputeBatchWrite(WriteJob job) {
    this.job = job;
    client = new DriverClient(job.settings());
    write = new BatchWrite(client.service(), job.spec());
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new Writers(job, begin(info), new WriteMetrics());
  }

  final WriteHandle begin(PhysicalWriteInfo info) {
    handle =
        client.cancellably(() -> write.begin(info.numPartitions(), TaskMessage.mostRowBytes()));
    return handle;
  }

  @Override
  public void onDataWriterCommit(WriterCommitMessage message) {
    results(message).forEach(result -> write.keepAlive(Objects.requireNonNull(handle), result));
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    WriteHandle begun = Objects.requireNonNull(handle);
    client.publish(
        begun.route() == WriteHandle.Route.STAGED, () -> write.commit(begun, results(messages)));
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (handle != null) {
      write.abort(handle, results(messages));
    }
  }

  private static List<TaskResult> results(WriterCommitMessage... messages) {
    return TaskMessage.decodeAll(messages, TaskResult::fromBytes);
  }

  private record Writers(WriteJob job, WriteHandle handle, WriteMetrics metrics)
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
            @Override
            void endRow(InternalRow row) {
              if (deletes.test(row)) {
                writer.endDelete();
              } else {
                writer.endRow();
              }
            }

            @Override
            TaskMessage upload() {
              return new TaskMessage(List.of(writer.finish()), TaskResult::toBytes);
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
