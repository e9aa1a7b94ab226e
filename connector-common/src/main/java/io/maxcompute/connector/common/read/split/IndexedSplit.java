package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.StorageSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.DataInput;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/**
 * The splits {@code firstIndex} to just before {@code endIndex} that the Storage API has cut.
 * Nothing promises that their rows come in the same order twice. So a reader goes on by reading
 * them from the start, and checks that the rows that it skips are those that were read before.
 *
 * @param rows the counted rows, including those already read, or {@link #UNCOUNTED}
 * @param partial whether the count stopped at a limit. Any rows after it are not read
 * @param fingerprint of the {@code rowsRead} rows
 */
public record IndexedSplit(
    DownloadSource.Storage source,
    String sessionId,
    int firstIndex,
    int endIndex,
    long rows,
    boolean partial,
    long rowsRead,
    long fingerprint,
    long estimatedRows,
    long estimatedBytes)
    implements ReadSplit {
  public static final long UNCOUNTED = -1;
  static final int VERSION = 4;

  public static IndexedSplit of(
      StorageSession session,
      int firstIndex,
      int endIndex,
      long estimatedRows,
      long estimatedBytes) {
    return new IndexedSplit(
        session.source(),
        session.id(),
        firstIndex,
        endIndex,
        UNCOUNTED,
        false,
        0,
        0,
        estimatedRows,
        estimatedBytes);
  }

  public IndexedSplit counted(long count, boolean moreMayFollow) {
    return new IndexedSplit(
        source,
        sessionId,
        firstIndex,
        endIndex,
        count,
        moreMayFollow,
        rowsRead,
        fingerprint,
        estimatedRows,
        estimatedBytes);
  }

  @Override
  public String id() {
    return sessionId + ":" + endIndex;
  }

  @Override
  public Transport transport() {
    return Transport.STORAGE;
  }

  @Override
  public PartitionSpec partition() {
    return source.partition();
  }

  @Override
  public OptionalLong rowCount() {
    return rows == UNCOUNTED ? OptionalLong.empty() : OptionalLong.of(rows - rowsRead);
  }

  @Override
  public long plannedRows() {
    return rowCount().orElse(Math.max(0, estimatedRows - rowsRead));
  }

  @Override
  public boolean keepsOrder() {
    return false;
  }

  @Override
  public ReadSplit after(long more) {
    if (more > 0) {
      throw new IllegalStateException("A number of rows names no place in " + this);
    }
    return this;
  }

  @Override
  public ReadSplit after(long more, long ofAllRead) {
    return more == 0
        ? this
        : new IndexedSplit(
            source,
            sessionId,
            firstIndex,
            endIndex,
            rows,
            partial,
            rowsRead + more,
            ofAllRead,
            estimatedRows,
            estimatedBytes);
  }

  @Override
  public ReadSplit first(long count) {
    return count >= ReadSplit.countRows(List.of(this)) ? this : counted(rowsRead + count, true);
  }

  @Override
  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (split, out) -> {
          source.write(out);
          out.writeUTF(sessionId);
          out.writeInt(firstIndex);
          out.writeInt(endIndex);
          out.writeLong(rows);
          out.writeBoolean(partial);
          out.writeLong(rowsRead);
          out.writeLong(fingerprint);
          out.writeLong(estimatedRows);
          out.writeLong(estimatedBytes);
        });
  }

  static IndexedSplit read(DataInput in) throws IOException {
    if (!(DownloadSource.read(in) instanceof DownloadSource.Storage source)) {
      throw new IOException("the transport has no such splits");
    }
    return new IndexedSplit(
        source,
        in.readUTF(),
        in.readInt(),
        in.readInt(),
        in.readLong(),
        in.readBoolean(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong());
  }

  @Override
  public String toString() {
    return "splits %s to %s of %s in session %s"
        .formatted(firstIndex, endIndex - 1, source, sessionId);
  }
}
