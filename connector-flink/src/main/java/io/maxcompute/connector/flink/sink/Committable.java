package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.stream.HeldRows;
import io.maxcompute.connector.common.write.stream.WriterReport;
import io.maxcompute.connector.common.write.upsert.ChangeChunk;
import io.maxcompute.connector.common.write.upsert.UpsertShare;
import io.maxcompute.connector.flink.StateSerializer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a writer has uploaded, on its way to the committer and in the committer's checkpoints. */
sealed interface Committable {
  StateSerializer<Committable> SERIALIZER =
      new StateSerializer<>(
          "a sink's pending commit", (value, out) -> value.write(out), Committable::read);

  /** The part of one task in a batch write. */
  record BatchResult(WriteHandle handle, TaskResult result) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("part", handle.toBytes(), out);
      StoredForm.writeBytes(result.toBytes(), out);
    }
  }

  /** A block of one partition that a streaming writer has sent. */
  record Append(PendingSession session) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("append", session.toBytes(), out);
    }
  }

  /** One writer's changes to one partition since the last checkpoint. */
  record Share(UpsertShare share) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("share", share.toBytes(), out);
    }
  }

  /** A whole upsert session, in the state of release 0.1.0. */
  record Upsert(PendingUpsert session) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("upsert", session.toBytes(), out);
    }
  }

  /** A streaming writer's remainder for one partition, which the committer uploads. */
  record Rows(HeldRows rows) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("rows", rows.toBytes(), out);
    }
  }

  /** A copy of some changes in the {@link Share} that follows. */
  record Changes(ChangeChunk chunk) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("changes", chunk.toBytes(), out);
    }
  }

  record Report(WriterReport report) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      Committable.write("report", report.toBytes(), out);
    }
  }

  void write(DataOutput out) throws IOException;

  private static void write(String kind, byte[] value, DataOutput out) throws IOException {
    out.writeUTF(kind);
    StoredForm.writeBytes(value, out);
  }

  private static Committable read(DataInput in) throws IOException {
    String kind = in.readUTF();
    byte[] first = StoredForm.readBytes(in);
    return switch (kind) {
      case "part" ->
          new BatchResult(
              WriteHandle.fromBytes(first), TaskResult.fromBytes(StoredForm.readBytes(in)));
      case "append" -> new Append(PendingSession.fromBytes(first));
      case "upsert" -> new Upsert(PendingUpsert.fromBytes(first));
      case "share" -> new Share(UpsertShare.fromBytes(first));
      case "rows" -> new Rows(HeldRows.fromBytes(first));
      case "changes" -> new Changes(ChangeChunk.fromBytes(first));
      case "report" -> new Report(WriterReport.fromBytes(first));
      default -> throw new IOException("unknown kind");
    };
  }
}
