package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.stream.MicroBatchPace;
import io.maxcompute.connector.common.write.stream.MicroBatchSessions;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.DriverEndpoint;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
  private final Optional<StreamMarkers> markers;
  private final SinkProgress progress;
  private final MicroBatchPace pace;
  private final MaxCompute service;
  private final MicroBatchSessions sessions;
  private final DriverEndpoint endpoint;
  private Duration paced = Duration.ZERO;

  AppendStreamingWrite(WriteJob job, LogicalWriteInfo info, SinkProgress progress) {
    StreamWriter.check(job.settings(), job.spec());
    this.job = job;
    this.progress = progress;
    records = new MicroBatchLog(job.table().id(), info);
    markers = StreamMarkers.of(job, info);
    pace = MicroBatchPace.of(info.queryId());
    service = new DriverClient(job.settings()).service();
    sessions = new MicroBatchSessions(service, job.spec());
    endpoint = BlockRequests.endpoint(sessions);
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    paced = pace.awaitTurn(job.table().id());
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
    markers.ifPresent(
        each -> progress.leftUnmarked(each.advance(batchId, written(pending, outputs))));
    records.markPublished(batchId);
    progress.committed(pending.size(), pending.stream().mapToLong(PendingSession::bytes).sum());
    progress.spent(sessions.blocksGranted(), paced);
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
    markers.ifPresent(each -> each.check(written(pending, outputs)));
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
