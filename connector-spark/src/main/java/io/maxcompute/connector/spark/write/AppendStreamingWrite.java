package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.stream.DoneSchedule;
import io.maxcompute.connector.common.write.stream.MicroBatchPace;
import io.maxcompute.connector.common.write.stream.MicroBatchSessions;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.jspecify.annotations.Nullable;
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
  private final @Nullable StreamMarkers markers;
  private final MicroBatchPace pace;
  private final MaxCompute service;
  private final MicroBatchSessions sessions;
  private final DriverEndpoint endpoint;

  AppendStreamingWrite(WriteJob job, LogicalWriteInfo info) {
    job.spec().checkUploadable("Write it from a batch job, or through foreachBatch.");

    StreamWriter.check(job.settings(), job.spec());
    this.job = job;
    records = new MicroBatchLog(checkpointLocation(info), info.queryId());
    markers =
        DoneSchedule.of(job.settings(), job.spec())
            .map(
                schedule ->
                    new StreamMarkers(
                        job.spec(), schedule, ownCheckpointLocation(info), info.queryId()))
            .orElse(null);
    pace = MicroBatchPace.of(info.queryId());
    service = new DriverClient(job.settings()).service();
    sessions = new MicroBatchSessions(service, job.spec());
    endpoint = BlockRequests.endpoint(sessions);
  }

  /** Under the session's default location, a sink cannot tell which folder is its query's. */
  private static String ownCheckpointLocation(LogicalWriteInfo info) {
    String location = info.options().get(SparkSettings.CHECKPOINT_LOCATION);
    if (location == null) {
      throw new OptionException(
          "Option 'sink.done-marker' needs the option 'checkpointLocation' on the stream itself, where it finds the watermark.");
    }
    return location;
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
    pace.awaitTurn(job.table().id());
    long inlineBytes =
        BlockLayout.of(job.settings(), info.numPartitions(), TaskMessage.mostRowBytes())
            .inlineBytes();
    return new MicroBatchWriters(job, new WriteMetrics(), endpoint.open(), inlineBytes);
  }

  @Override
  public void commit(long batchId, WriterCommitMessage[] messages) {
    endpoint.close();
    if (records.isPublished(batchId)) {
      LOG.warn(
          "Micro-batch {} is in {} already, and is not written again.", batchId, job.table().id());
      return;
    }
    List<StreamWriter.Output> outputs = MicroBatchMessage.outputs(messages);
    Optional<List<PendingSession>> recorded = records.sessions(batchId);
    List<PendingSession> pending = recorded.orElseGet(() -> record(batchId, outputs));
    pace.spend(sessions.blocksGranted());
    if (recorded.isPresent()
        || sessions.blocksGranted()
            > pending.stream().mapToInt(each -> each.blocks().size()).sum()) {
      MicroBatchSessions.blankAbandoned(service, job.table().columns(), pending);
    }
    new CheckpointCommitter(service, recorded.isPresent()).commit(pending, List.of());
    if (markers != null) {
      markers.advance(service, batchId, written(pending, outputs));
    }
    records.markPublished(batchId);
  }

  @Override
  public void abort(long batchId, WriterCommitMessage[] messages) {
    // Recorded sessions are left for the replay, and the others were never visible.
    endpoint.close();
  }

  private List<PendingSession> record(long batchId, List<StreamWriter.Output> outputs) {
    List<PendingSession> pending = sessions.finish(outputs);
    if (!pending.isEmpty()) {
      job.spec().checkSchema(service);
    }
    if (markers != null) {
      markers.check(written(pending, outputs));
    }
    records.record(batchId, pending);
    return pending;
  }

  /** Under stream upload, the tasks have published their rows themselves. */
  private static List<PartitionSpec> written(
      List<PendingSession> pending, List<StreamWriter.Output> outputs) {
    return Stream.concat(
            pending.stream().map(each -> each.session().target().partition()),
            outputs.stream().flatMap(output -> output.report().published().stream()))
        .toList();
  }
}
