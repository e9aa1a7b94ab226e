package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.block.PackedBlock;
import io.maxcompute.connector.common.write.route.InlineRows;
import java.util.List;
import java.util.stream.Stream;

/**
 * Rows of one partition that are in no block yet. They name their columns, because they may wait in
 * a savepoint while the table gains one.
 *
 * @param since when the oldest may have been written, in milliseconds since the epoch
 * @param parts all in the same format
 */
public record HeldRows(
    TablePartition target, List<Column> columns, long since, List<InlineRows> parts) {
  private static final int VERSION = 1;

  /** Rows with the same key can share a block. */
  record Key(TablePartition target, String columns, WireFormat format) {}

  Key key() {
    return new Key(target, Columns.describe(columns), parts.get(0).format());
  }

  HeldRows and(HeldRows more) {
    return new HeldRows(
        target,
        columns,
        Math.min(since, more.since),
        Stream.concat(parts.stream(), more.parts.stream()).toList());
  }

  PackedBlock block() {
    return new PackedBlock(columns, parts);
  }

  public long bytes() {
    return block().bytes();
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (rows, out) -> {
          target.write(out);
          Columns.write(columns, out);
          out.writeLong(since);
          StoredForm.writeList(parts, out, InlineRows::write);
        });
  }

  public static HeldRows fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a stream's waiting rows",
        VERSION,
        bytes,
        in ->
            new HeldRows(
                TablePartition.read(in),
                Columns.read(in),
                in.readLong(),
                StoredForm.readList(in, InlineRows::read)));
  }
}
