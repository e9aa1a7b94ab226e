package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.TableId;
import java.io.DataInput;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * What the tasks of one batch write share. It holds no secret.
 *
 * @param sessions none where tasks open their own
 * @param addedColumns whether the table has gained columns since the job was planned
 * @param lastChange the latest change time of the partitions that an overwrite may empty, as of its
 *     start
 */
public record WriteHandle(
    Route route,
    List<UploadSession> sessions,
    int tasks,
    BlockLayout layout,
    long maxFieldSize,
    boolean addedColumns,
    long lastChange)
    implements Serializable {
  /** The {@code lastChange} of a handle from format version 1. */
  public static final long NOT_RECORDED = -1;

  private static final int VERSION = 2;

  /** How the rows get into the table. The names are part of the stored form. */
  public enum Route {
    /** One session on the table or partition itself. */
    SHARED,
    /** Sessions on a temporary table, then one INSERT. */
    STAGED,
    /** Tasks open a session for each partition, and these are committed one by one. */
    PER_PARTITION,
    /** Tasks open an upsert session for each partition of a Delta table. */
    UPSERT
  }

  /** For a writer that learns its number of tasks only at the end. They must fit the sessions. */
  public WriteHandle withTasks(int count) {
    return new WriteHandle(route, sessions, count, layout, maxFieldSize, addedColumns, lastChange);
  }

  public int blocksPerSession() {
    return layout.blocksPerSession();
  }

  public UploadSession sessionOf(int task) {
    return sessions.get(layout.sessionIndex(task));
  }

  public TableId stagingTable() {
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
          out.writeInt(layout.blocksPerSession());
          out.writeLong(maxFieldSize);
          out.writeBoolean(addedColumns);
          out.writeLong(lastChange);
          out.writeInt(layout.blocksPerTask());
          out.writeLong(layout.inlineBytes());
        });
  }

  public static WriteHandle fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a batch write", bytes, Map.of(1, WriteHandle::readVersion1, VERSION, WriteHandle::read));
  }

  private static WriteHandle readVersion1(DataInput in) throws IOException {
    return new WriteHandle(
        Route.valueOf(in.readUTF()),
        StoredForm.readList(in, UploadSession::read),
        in.readInt(),
        BlockLayout.oneBlockEach(in.readInt()),
        in.readLong(),
        in.readBoolean(),
        NOT_RECORDED);
  }

  private static WriteHandle read(DataInput in) throws IOException {
    WriteHandle first = readVersion1(in);
    long lastChange = in.readLong();
    BlockLayout layout = new BlockLayout(first.blocksPerSession(), in.readInt(), in.readLong());
    return new WriteHandle(
        first.route,
        first.sessions,
        first.tasks,
        layout,
        first.maxFieldSize,
        first.addedColumns,
        lastChange);
  }
}
