package io.maxcompute.connector.common.upsert;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.Serializable;

/** An upsert session that holds all of its changes, which stay invisible until it is committed. */
public record PendingUpsert(TablePartition target, String id, long rows) implements Serializable {
  private static final int VERSION = 1;

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (pending, out) -> {
          target.write(out);
          out.writeUTF(id);
          out.writeLong(rows);
        });
  }

  public static PendingUpsert fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "an upsert session",
        VERSION,
        bytes,
        in -> new PendingUpsert(TablePartition.read(in), in.readUTF(), in.readLong()));
  }

  @Override
  public String toString() {
    return "upsert session " + id + " of " + target + " (" + rows + " rows)";
  }
}
