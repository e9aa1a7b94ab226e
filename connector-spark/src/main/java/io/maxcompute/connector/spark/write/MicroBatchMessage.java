package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.write.stream.HeldRows;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.common.write.stream.WriterReport;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** What a task of an appending stream hands back, as bytes, which pass through Kryo too. */
final class MicroBatchMessage {
  private static final int VERSION = 1;

  private MicroBatchMessage() {}

  static TaskMessage of(StreamWriter.Output output) {
    return new TaskMessage(
        List.of(output), each -> StoredForm.toBytes(VERSION, each, MicroBatchMessage::write));
  }

  static List<StreamWriter.Output> outputs(WriterCommitMessage[] messages) {
    return TaskMessage.decodeAll(
        messages,
        bytes -> StoredForm.fromBytes("a task's result", VERSION, bytes, MicroBatchMessage::read));
  }

  private static void write(StreamWriter.Output output, DataOutput out) throws IOException {
    StoredForm.writeList(output.sessions(), out, PendingSession::write);
    StoredForm.writeList(
        output.held(), out, (rows, to) -> StoredForm.writeBytes(rows.toBytes(), to));
    StoredForm.writeBytes(output.report().toBytes(), out);
  }

  private static StreamWriter.Output read(DataInput in) throws IOException {
    return new StreamWriter.Output(
        StoredForm.readList(in, PendingSession::read),
        StoredForm.readList(in, from -> HeldRows.fromBytes(StoredForm.readBytes(from))),
        WriterReport.fromBytes(StoredForm.readBytes(in)));
  }
}
