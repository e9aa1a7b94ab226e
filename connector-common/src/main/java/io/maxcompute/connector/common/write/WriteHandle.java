package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.TableId;
import java.io.Serializable;
import java.util.List;

/**
 * What the tasks of one batch write share. It holds no secret.
 *
 * @param sessions task {@code i} writes block {@code i % blocksPerSession} of session {@code i /
 *     blocksPerSession}; none for {@link Route#PER_PARTITION}
 * @param addedColumns whether the table has gained columns since the job was planned
 */
public record WriteHandle(
    Route route,
    List<UploadSession> sessions,
    int tasks,
    int blocksPerSession,
    long maxFieldSize,
    boolean addedColumns)
    implements Serializable {
  private static final int VERSION = 1;

  /** How the rows get into the table. The names are part of the stored form. */
  public enum Route {
    /** One session on the table or partition itself. */
    SHARED,
    /** Sessions on a temporary table, then one INSERT. */
    STAGED,
    /** Tasks open a session for each partition, and these are committed one by one. */
    PER_PARTITION
  }

  TableId stagingTable() {
    return sessions.get(0).target().table();
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (handle, out) -> {
          out.writeUTF(route.name());
          StoredForm.writeList(sessions, out, UploadSession::write);
          out.writeInt(tasks);
          out.writeInt(blocksPerSession);
          out.writeLong(maxFieldSize);
          out.writeBoolean(addedColumns);
        });
  }

  public static WriteHandle fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a batch write",
        VERSION,
        bytes,
        in ->
            new WriteHandle(
                Route.valueOf(in.readUTF()),
                StoredForm.readList(in, UploadSession::read),
                in.readInt(),
                in.readInt(),
                in.readLong(),
                in.readBoolean()));
  }
}
