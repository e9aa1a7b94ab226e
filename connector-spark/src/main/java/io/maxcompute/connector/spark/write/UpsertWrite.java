package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.upsert.PendingUpsert;
import io.maxcompute.connector.common.upsert.UpsertCommitter;
import io.maxcompute.connector.common.upsert.UpsertSpec;
import io.maxcompute.connector.common.upsert.UpsertWriter;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.BooleanType;

/** An append to a Delta table: each partition's changes go through one task and one session. */
final class UpsertWrite implements BatchWrite {
  private final WriteJob job;
  private final UpsertSpec spec;
  private final int deleteColumn;
  private final UpsertCommitter committer;

  UpsertWrite(WriteJob job) {
    this.job = job;
    spec = UpsertSpec.of(job.spec());
    deleteColumn =
        job.settings().find(Options.DELETE_COLUMN).map(name -> deleteColumn(job, name)).orElse(-1);
    committer = new UpsertCommitter(new DriverClient(job.settings()).service());
  }

  private static int deleteColumn(WriteJob job, String name) {
    int position = SparkTypes.indexOf(job.schema(), name);
    if (position < 0 || !(job.schema().fields()[position].dataType() instanceof BooleanType)) {
      throw new OptionException(
          "Cannot use '"
              + name
              + "' for option 'sink.delete-column': the data written to "
              + job.table().id()
              + " has no such BOOLEAN column among "
              + List.of(job.schema().fieldNames())
              + ".");
    }
    return position;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new Writers(job, spec, deleteColumn, new WriteMetrics());
  }

  @Override
  public void onDataWriterCommit(WriterCommitMessage message) {
    committer.keepAlive(sessions(message));
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    try (committer) {
      committer.commit(spec, sessions(messages));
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

  private record Writers(WriteJob job, UpsertSpec spec, int deleteColumn, WriteMetrics metrics)
      implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int task, long taskId) {
      MaxCompute service = Tasks.connect(job.settings());
      UpsertWriter writer = new UpsertWriter(service, spec, Tasks.spoolDirectory());
      return new RowSinkWriter(job, writer, service, metrics) {
        @Override
        void endRow(InternalRow row) {
          if (deleteColumn >= 0 && !row.isNullAt(deleteColumn) && row.getBoolean(deleteColumn)) {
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
    }
  }
}
