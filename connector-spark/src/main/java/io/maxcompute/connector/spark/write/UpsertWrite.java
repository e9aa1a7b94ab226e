package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.upsert.PendingUpsert;
import io.maxcompute.connector.common.upsert.UpsertCommitter;
import io.maxcompute.connector.common.upsert.UpsertSpec;
import io.maxcompute.connector.common.upsert.UpsertWriter;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** An append to a Delta table: each partition's changes go through one task and one session. */
final class UpsertWrite implements BatchWrite {
  private final WriteJob job;
  private final UpsertSpec spec;
  private final DriverClient client;
  private final UpsertCommitter committer;

  UpsertWrite(WriteJob job) {
    this.job = job;
    spec = UpsertSpec.of(job.spec());
    client = new DriverClient(job.settings());
    committer = new UpsertCommitter(client.service());
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new Writers(job, spec, new WriteMetrics());
  }

  @Override
  public void onDataWriterCommit(WriterCommitMessage message) {
    committer.keepAlive(sessions(message));
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    try (committer) {
      client.publish(false, () -> committer.commit(spec, sessions(messages)));
    }
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    try (committer) {
      committer.abort(
          sessions(
              Arrays.stream(messages)
                  .filter(Objects::nonNull)
                  .toArray(WriterCommitMessage[]::new)));
    }
  }

  private static List<PendingUpsert> sessions(WriterCommitMessage... messages) {
    return TaskMessage.decodeAll(messages, PendingUpsert::fromBytes);
  }

  private record Writers(WriteJob job, UpsertSpec spec, WriteMetrics metrics)
      implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int task, long taskId) {
      MaxCompute service = Tasks.connect(job.settings());
      UpsertWriter writer = new UpsertWriter(service, spec, Tasks.spoolDirectory());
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
              return new TaskMessage(writer.flush(), PendingUpsert::toBytes);
            }

            @Override
            public void close() {
              writer.close();
            }
          };
      return new OneRowPerKey(job, sink);
    }
  }
}
