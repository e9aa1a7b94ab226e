package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.service.UploadStatus;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/**
 * A block as the attempt that won reported it.
 *
 * @param version the attempt's own number if the server echoed it, else zero
 * @param stamp empty for a first attempt, since no earlier attempt can replace its block
 */
public record BlockReceipt(int id, long rows, long version, String stamp) implements Serializable {
  /** Counts alone would miss a zombie attempt that replaced the block with as many other rows. */
  boolean matches(UploadStatus.Block listed) {
    return listed.rows() == rows
        && (rows == 0
            || stamp.isEmpty()
            || stamp.equals(listed.stamp())
            || (version > 0 && version == listed.version()));
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(id);
    out.writeLong(rows);
    out.writeLong(version);
    out.writeUTF(stamp);
  }

  public static BlockReceipt read(DataInput in) throws IOException {
    return new BlockReceipt(in.readInt(), in.readLong(), in.readLong(), in.readUTF());
  }
}
