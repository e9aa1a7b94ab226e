package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.spark.runtime.CheckpointLog;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;

/** The upload sessions of a query's recent micro-batches, and which of those are published. */
final class MicroBatchLog {
  private static final int VERSION = 2;

  /** As many as Spark keeps of its own by default. Only the last batch is ever replayed. */
  private static final int RETAINED = 100;

  private static final String SESSIONS = ".sessions";
  private static final String PUBLISHED = ".published";

  private final CheckpointLog log;

  MicroBatchLog(TableId table, LogicalWriteInfo stream) {
    String location =
        SparkSettings.checkpointLocation(stream)
            .or(
                () ->
                    Optional.ofNullable(
                        SparkSession.active()
                            .conf()
                            .get("spark.sql.streaming.checkpointLocation", null)))
            .orElseThrow(
                () ->
                    new OptionException(
                        "Cannot stream to %s without a place to record its commits. Set the option 'checkpointLocation'."
                            .formatted(table)));
    log = CheckpointLog.ofSink(location, stream.queryId());
  }

  Optional<List<PendingSession>> sessions(long batchId) {
    return log.read(batchId + SESSIONS)
        .map(
            bytes ->
                StoredForm.fromBytes(
                    "the sessions of micro-batch " + batchId + " in " + log,
                    bytes,
                    Map.<Integer, StoredForm.Reader<List<PendingSession>>>of(
                        1,
                        in -> StoredForm.readList(in, MicroBatchLog::readVersion1),
                        VERSION,
                        in ->
                            StoredForm.readList(
                                in,
                                from -> PendingSession.fromBytes(StoredForm.readBytes(from))))));
  }

  void record(long batchId, List<PendingSession> sessions) {
    log.create(
        batchId + SESSIONS,
        StoredForm.toBytes(
            VERSION,
            sessions,
            (all, out) -> StoredForm.writeList(all, out, MicroBatchLog::writeSession)));
  }

  /** Unlike the sessions' status, this is still known after a day. */
  boolean isPublished(long batchId) {
    return log.read(batchId + PUBLISHED).isPresent();
  }

  void markPublished(long batchId) {
    log.create(batchId + PUBLISHED, new byte[] {VERSION});
    if (batchId >= RETAINED) {
      log.delete((batchId - RETAINED) + SESSIONS);
      log.delete((batchId - RETAINED) + PUBLISHED);
    }
  }

  private static void writeSession(PendingSession session, DataOutput out) throws IOException {
    StoredForm.writeBytes(session.toBytes(), out);
  }

  private static PendingSession readVersion1(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readUnsignedShort()];
    in.readFully(bytes);
    return PendingSession.fromBytes(bytes);
  }
}
