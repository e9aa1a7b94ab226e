package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.direct.SessionWriter;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Appends each micro-batch exactly once. Its sessions are recorded before any is committed, and a
 * replay commits the recorded ones instead of its own, which stay invisible and expire.
 */
final class AppendStreamingWrite implements StreamingWrite {
  private static final Logger LOG = LoggerFactory.getLogger(AppendStreamingWrite.class);

  private final WriteJob job;
  private final MicroBatchLog records;

  AppendStreamingWrite(WriteJob job, LogicalWriteInfo info) {
    job.spec().checkUploadable("Write it from a batch job, or through foreachBatch.");

    this.job = job;
    records = new MicroBatchLog(checkpointLocation(info), info.queryId());
  }

  private String checkpointLocation(LogicalWriteInfo info) {
    String location = info.options().get(SparkSettings.CHECKPOINT_LOCATION);
    if (location == null) {
      location = SparkSession.active().conf().get("spark.sql.streaming.checkpointLocation", null);
    }
    if (location == null) {
      throw new OptionException(
          "Cannot stream to "
              + job.table().id()
              + " without a place to record its commits. Set the option 'checkpointLocation'.");
    }
    return location;
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    return new Writers(job, new WriteMetrics());
  }

  @Override
  public void commit(long batchId, WriterCommitMessage[] messages) {

    if (records.isPublished(batchId)) {
      LOG.warn(
          "Micro-batch {} is in {} already, and is not written again.", batchId, job.table().id());
      return;
    }
    MaxCompute service = new DriverClient(job.settings()).service();
    List<PendingSession> sessions = records.sessions(batchId).orElse(null);
    if (sessions == null) {
      sessions = TaskMessage.decodeAll(messages, PendingSession::fromBytes);
      if (!sessions.isEmpty()) {
        job.spec().checkSchema(service);
      }
      records.record(batchId, sessions);
    }
    new CheckpointCommitter(service).commit(sessions, List.of());
    records.markPublished(batchId);
  }

  @Override
  public void abort(long batchId, WriterCommitMessage[] messages) {
    // Recorded sessions are left for the replay, and the others were never visible.
  }

  private record Writers(WriteJob job, WriteMetrics metrics) implements StreamingDataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int task, long taskId, long batchId) {
      MaxCompute service = Tasks.connect(job.settings());
      SessionWriter writer = new SessionWriter(service, job.spec(), Tasks.spoolDirectory());
      return new RowSinkWriter(job, writer, service, metrics) {
        @Override
        TaskMessage upload() {
          return new TaskMessage(writer.flush(), PendingSession::toBytes);
        }

        @Override
        public void close() {
          writer.close();
        }
      };
    }
  }
}
