package io.maxcompute.connector.spark.write;

import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/**
 * Runs each micro-batch as a batch write, for the writes that do no harm when they are replayed.
 */
final class IdempotentStreamingWrite implements StreamingWrite {
  private final WriteJob job;
  private final BatchWrite batch;

  IdempotentStreamingWrite(WriteJob job) {
    this.job = job;
    batch = new MaxComputeBatchWrite(job);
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
    batch.commit(messages);
  }

  @Override
  public void abort(long batchId, WriterCommitMessage[] messages) {
    batch.abort(messages);
  }
}
