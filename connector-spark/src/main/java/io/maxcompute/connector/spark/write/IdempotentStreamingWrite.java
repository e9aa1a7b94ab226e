package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/**
 * Runs each micro-batch as a batch write, for the writes that do no harm when they are replayed.
 */
final class IdempotentStreamingWrite implements StreamingWrite {
  private final WriteJob job;
  private final MaxComputeBatchWrite batch;
  private final Optional<StreamMarkers> markers;
  private final SinkProgress progress;

  IdempotentStreamingWrite(WriteJob job, LogicalWriteInfo info, SinkProgress progress) {
    this.job = job;
    this.progress = progress;
    markers = StreamMarkers.of(job, info);
    // A batch write would mark every partition that it has written, whatever the watermark.
    batch =
        new MaxComputeBatchWrite(
            new WriteJob(job.settings().without(Options.DONE_MARKER), job.spec(), job.schema()));
  }

  WriteJob job() {
    return job;
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    DataWriterFactory writers = batch.createBatchWriterFactory(info);
    return (task, taskId, batchId) -> writers.createWriter(task, taskId);
  }

  @Override
  public void commit(long batchId, WriterCommitMessage[] messages) {
    List<PendingUpsert> upserts =
        TaskMessage.results(messages).stream()
            .flatMap(result -> result.upserts().stream())
            .toList();
    Set<PartitionSpec> written =
        upserts.stream().map(each -> each.target().partition()).collect(Collectors.toSet());
    markers.ifPresent(each -> each.check(written));
    batch.commit(messages);
    markers.ifPresent(each -> progress.leftUnmarked(each.advance(batchId, written)));
    if (job.upserts()) {
      progress.committed(written.size(), upserts.stream().mapToLong(PendingUpsert::bytes).sum());
    }
  }

  @Override
  public void abort(long batchId, WriterCommitMessage[] messages) {
    batch.abort(messages);
  }
}
