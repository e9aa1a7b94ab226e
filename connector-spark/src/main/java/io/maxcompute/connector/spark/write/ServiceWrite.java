package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.statement.ServiceChange;
import io.maxcompute.connector.spark.runtime.DriverClient;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A write of no rows, whose commit has MaxCompute make the change. */
record ServiceWrite(Settings settings, ServiceChange change)
    implements DeltaWrite, DeltaBatchWrite {
  @Override
  public DeltaBatchWrite toBatch() {
    return this;
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return (task, taskId) -> new NoRows();
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    DriverClient client = new DriverClient(settings);
    client.publish(true, () -> change.run(client.service()));
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {}

  @Override
  public String description() {
    return toString();
  }

  @Override
  public String toString() {
    return "MaxCompute " + change;
  }

  /** Spark runs one task even for an empty input. */
  private static final class NoRows implements DeltaWriter<InternalRow> {
    @Override
    public void insert(InternalRow row) {
      throw unexpected();
    }

    @Override
    public void update(InternalRow metadata, InternalRow id, InternalRow row) {
      throw unexpected();
    }

    @Override
    public void delete(InternalRow metadata, InternalRow id) {
      throw unexpected();
    }

    private static IllegalStateException unexpected() {
      return new IllegalStateException("A statement that runs in MaxCompute got a row");
    }

    @Override
    public WriterCommitMessage commit() {
      return new TaskMessage(List.of(), TaskResult::toBytes);
    }

    @Override
    public void abort() {}

    @Override
    public void close() {}
  }
}
