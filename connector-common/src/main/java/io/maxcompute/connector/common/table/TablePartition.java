package io.maxcompute.connector.common.table;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/** What one Tunnel session covers: an unpartitioned table, or one leaf partition. */
public record TablePartition(TableId table, PartitionSpec partition) implements Serializable {
  public static TablePartition of(TableId unpartitioned) {
    return new TablePartition(unpartitioned, PartitionSpec.NONE);
  }

  public void write(DataOutput out) throws IOException {
    table.write(out);
    partition.write(out);
  }

  public static TablePartition read(DataInput in) throws IOException {
    return new TablePartition(TableId.read(in), PartitionSpec.read(in));
  }

  @Override
  public String toString() {
    return partition.isEmpty() ? table.toString() : table + " partition " + partition;
  }
}
