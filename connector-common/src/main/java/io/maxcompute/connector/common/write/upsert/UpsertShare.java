package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.PendingUpsert;

/**
 * What one writer has put into a session, as it reports that to the committer.
 *
 * @param session with the rows and bytes of this writer only
 * @param checkpoint the one that began the {@link UpsertLedger.Round}
 * @param shared false if the session is the writer's own
 */
public record UpsertShare(
    PendingUpsert session, String sink, long checkpoint, long claim, boolean shared) {
  private static final int VERSION = 1;

  /** The name under which a stream's writer sends the copy of these changes. */
  String name() {
    return session.id() + "/" + claim;
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (share, out) -> {
          StoredForm.writeBytes(session.toBytes(), out);
          out.writeUTF(sink);
          out.writeLong(checkpoint);
          out.writeLong(claim);
          out.writeBoolean(shared);
        });
  }

  public static UpsertShare fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a writer's part of an upsert",
        VERSION,
        bytes,
        in ->
            new UpsertShare(
                PendingUpsert.fromBytes(StoredForm.readBytes(in)),
                in.readUTF(),
                in.readLong(),
                in.readLong(),
                in.readBoolean()));
  }
}
