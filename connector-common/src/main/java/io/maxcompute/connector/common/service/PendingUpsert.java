package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * An upsert session that holds all of its changes, which stay invisible until it is committed.
 *
 * @param bytes of the changes, compressed; zero for a session from format version 1
 */
public record PendingUpsert(TablePartition target, String id, long rows, long bytes)
    implements Serializable {
  private static final int VERSION = 2;

  /** Each session once, with the rows of all its parts. */
  public static List<PendingUpsert> merge(Collection<PendingUpsert> parts) {
    Map<String, PendingUpsert> byId = new LinkedHashMap<>();
    parts.forEach(part -> byId.merge(part.id, part, PendingUpsert::plus));
    return List.copyOf(byId.values());
  }

  /** This session with the rows of another part added. */
  public PendingUpsert plus(PendingUpsert part) {
    return new PendingUpsert(target, id, rows + part.rows, bytes + part.bytes);
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(VERSION, this, PendingUpsert::write);
  }

  public static PendingUpsert fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "an upsert session",
        bytes,
        Map.of(
            1,
            in -> new PendingUpsert(TablePartition.read(in), in.readUTF(), in.readLong(), 0),
            VERSION,
            PendingUpsert::read));
  }

  public void write(DataOutput out) throws IOException {
    target.write(out);
    out.writeUTF(id);
    out.writeLong(rows);
    out.writeLong(bytes);
  }

  public static PendingUpsert read(DataInput in) throws IOException {
    return new PendingUpsert(TablePartition.read(in), in.readUTF(), in.readLong(), in.readLong());
  }

  @Override
  public String toString() {
    return "upsert session " + id + " of " + target + " (" + rows + " rows)";
  }
}
