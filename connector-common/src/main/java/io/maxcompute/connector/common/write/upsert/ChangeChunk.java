package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.StoredForm;

/**
 * A piece of the changes that an upsert session holds, on its way from a writer to the committer.
 *
 * @param session the id of the session. Until the committer has joined them, the name of a share
 * @param part which of the session's uploads it belongs to. A part's chunks come in order
 */
@SuppressWarnings("ArrayRecordComponent") // It is only passed on.
public record ChangeChunk(String session, int part, byte[] bytes) {
  static final int MOST_BYTES = 1 << 20;
  private static final int VERSION = 1;

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (chunk, out) -> {
          out.writeUTF(session);
          out.writeInt(part);
          StoredForm.writeBytes(bytes, out);
        });
  }

  public static ChangeChunk fromBytes(byte[] stored) {
    return StoredForm.fromBytes(
        "a stream's changes",
        VERSION,
        stored,
        in -> new ChangeChunk(in.readUTF(), in.readInt(), StoredForm.readBytes(in)));
  }
}
