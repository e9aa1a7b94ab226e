package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.spark.runtime.DriverClient;
import java.util.Objects;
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
    return new BatchWriters(
        job, begun, claims == null ? null : claims.endpointName, new WriteMetrics());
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
        begun.route() == WriteHandle.Route.STAGED,
        () -> write.commit(begun, TaskMessage.results(messages)));
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    if (claims != null) {
      claims.abort();
    } else if (handle != null) {
      write.abort(handle, TaskMessage.results(messages));
    }
  }
}
