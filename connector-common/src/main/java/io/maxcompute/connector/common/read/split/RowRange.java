package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.DataInput;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * Rows {@code start} to just before {@code end} of one download session. Offsets mean nothing in
 * any other session.
 *
 * @param rowBytes an estimate for the columns read
 * @param wholeRows whether those are all the session's columns
 */
public record RowRange(
    DownloadSource source, String sessionId, long start, long end, long rowBytes, boolean wholeRows)
    implements ReadSplit {
  static final int VERSION = 1;

  /**
   * The layout is that of version 1. The new number makes earlier releases refuse a Storage API
   * range.
   */
  static final int STORAGE_VERSION = 3;

  @Override
  public String id() {
    return sessionId + ":" + end;
  }

  @Override
  public Transport transport() {
    if (source instanceof DownloadSource.Storage) {
      return Transport.STORAGE;
    }
    return source instanceof DownloadSource.Table ? Transport.TUNNEL : Transport.SQL;
  }

  @Override
  public PartitionSpec partition() {
    return source.partition();
  }

  public long rows() {
    return end - start;
  }

  @Override
  public OptionalLong rowCount() {
    return OptionalLong.of(rows());
  }

  @Override
  public long estimatedBytes() {
    return rows() * rowBytes;
  }

  @Override
  public RowRange after(long rowsRead) {
    return new RowRange(source, sessionId, start + rowsRead, end, rowBytes, wholeRows);
  }

  @Override
  public RowRange first(long count) {
    return new RowRange(
        source, sessionId, start, start + Math.min(count, rows()), rowBytes, wholeRows);
  }

  @Override
  public byte[] toBytes() {
    return StoredForm.toBytes(
        transport() == Transport.STORAGE ? STORAGE_VERSION : VERSION,
        this,
        (split, out) -> {
          source.write(out);
          out.writeUTF(sessionId);
          out.writeLong(start);
          out.writeLong(end);
          out.writeLong(rowBytes);
          out.writeBoolean(wholeRows);
        });
  }

  static RowRange read(DataInput in) throws IOException {
    return new RowRange(
        DownloadSource.read(in),
        in.readUTF(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readBoolean());
  }

  @Override
  public String toString() {
    return "rows "
        + start
        + " to "
        + (end - 1)
        + " of "
        + source
        + " in download session "
        + sessionId;
  }
}
