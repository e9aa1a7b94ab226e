package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.flink.StateSerializer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What a writer has uploaded, on its way to the committer and in the committer's checkpoints. */
sealed interface Committable {
  StateSerializer<Committable> SERIALIZER =
      new StateSerializer<>("a sink's pending commit", Committable::write, Committable::read);

  /** The part of one task in a batch write. */
  record BatchResult(WriteHandle handle, TaskResult result) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF("part");
      StateSerializer.writePart(handle.toBytes(), out);
      StateSerializer.writePart(result.toBytes(), out);
    }
  }

  /** A streaming writer's rows for one partition since its last checkpoint. */
  record Append(PendingSession session) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF("append");
      StateSerializer.writePart(session.toBytes(), out);
    }
  }

  /** The changes to one partition since the last checkpoint. */
  record Upsert(PendingUpsert session) implements Committable {
    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF("upsert");
      StateSerializer.writePart(session.toBytes(), out);
    }
  }

  void write(DataOutput out) throws IOException;

  private static Committable read(DataInput in) throws IOException {
    String kind = in.readUTF();
    byte[] first = StateSerializer.readPart(in);
    return switch (kind) {
      case "part" ->
          new BatchResult(
              WriteHandle.fromBytes(first), TaskResult.fromBytes(StateSerializer.readPart(in)));
      case "append" -> new Append(PendingSession.fromBytes(first));
      case "upsert" -> new Upsert(PendingUpsert.fromBytes(first));
      default -> throw new IOException("unknown kind");
    };
  }
}
