package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.DataInput;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * A whole partition whose download session is opened only when it is needed. A reader does not take
 * it: {@code ScanPlanner.open} first turns it into ranges.
 *
 * @param size as the service stores it, which may lag
 */
public record UnopenedPartition(TablePartition target, StoredSize size, long estimatedBytes)
    implements ReadSplit {
  /** Version 1 holds only ranges. */
  static final int VERSION = 2;

  private static final int TRANSPORT_BYTE = 0;

  @Override
  public String id() {
    return target.toString();
  }

  @Override
  public Transport transport() {
    return Transport.TUNNEL;
  }

  @Override
  public PartitionSpec partition() {
    return target.partition();
  }

  @Override
  public OptionalLong rowCount() {
    return OptionalLong.empty();
  }

  @Override
  public ReadSplit after(long rowsRead) {
    if (rowsRead > 0) {
      throw new IllegalStateException("Rows have no order before a session is open");
    }
    return this;
  }

  @Override
  public ReadSplit first(long count) {
    throw new IllegalStateException("Rows have no order before a session is open");
  }

  @Override
  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (split, out) -> {
          out.writeByte(TRANSPORT_BYTE);
          target.write(out);
          out.writeLong(size.bytes());
          out.writeLong(size.rows());
          out.writeLong(estimatedBytes);
        });
  }

  static UnopenedPartition read(DataInput in) throws IOException {
    if (in.readByte() != TRANSPORT_BYTE) {
      throw new IOException("the transport is unknown");
    }
    return new UnopenedPartition(
        TablePartition.read(in), new StoredSize(in.readLong(), in.readLong()), in.readLong());
  }

  @Override
  public String toString() {
    return "all rows of " + target;
  }
}
