package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.Serializable;

/**
 * Rows {@code start} to just before {@code end} of one download session. Offsets mean nothing in
 * any other session.
 *
 * @param rowBytes an estimate for the columns read
 * @param wholeRows whether those are all the session's columns
 */
public record ReadSplit(
    DownloadSource source, String sessionId, long start, long end, long rowBytes, boolean wholeRows)
    implements Serializable {
  private static final int VERSION = 1;

  /** Unique among all splits, and unchanged by progress. */
  public String id() {
    return sessionId + ":" + end;
  }

  public PartitionSpec partition() {
    return source.partition();
  }

  public long rows() {
    return end - start;
  }

  public long estimatedBytes() {
    return rows() * rowBytes;
  }

  /** What is left after {@code rowsRead} more rows. */
  public ReadSplit after(long rowsRead) {
    return new ReadSplit(source, sessionId, start + rowsRead, end, rowBytes, wholeRows);
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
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

  public static ReadSplit fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a read split",
        VERSION,
        bytes,
        in ->
            new ReadSplit(
                DownloadSource.read(in),
                in.readUTF(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readBoolean()));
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
