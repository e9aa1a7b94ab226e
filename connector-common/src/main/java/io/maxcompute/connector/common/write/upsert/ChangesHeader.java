package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;

/**
 * Begins the stored form of an upload's changes. The encoded rows follow it.
 *
 * @param columns the table's data columns when the rows were written
 * @param updated the names of those that an upsert sets
 * @param sequence the position of the sequence column, or -1
 */
record ChangesHeader(
    List<Column> columns, List<String> updated, int sequence, WireFormat format, long rows) {
  private static final int VERSION = 1;

  byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (header, out) -> {
          Columns.write(columns, out);
          StoredForm.writeList(updated, out, (name, to) -> to.writeUTF(name));
          out.writeInt(sequence);
          out.writeUTF(format.name());
          out.writeLong(rows);
        });
  }

  /** Leaves the stream at the first byte of the rows. */
  static ChangesHeader read(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    StoredForm.checkVersion("a stream's changes", in.readUnsignedByte(), Set.of(VERSION));
    return new ChangesHeader(
        Columns.read(in),
        StoredForm.readList(in, DataInput::readUTF),
        in.readInt(),
        WireFormat.valueOf(in.readUTF()),
        in.readLong());
  }

  /** The upsert that wrote the rows, on a table that may have gained columns since. */
  UpsertSpec specOn(TableInfo now) {
    SchemaCheck.forWrite(now.id(), columns, now.columns());
    TableInfo then =
        new TableInfo(
            now.id(),
            now.kind(),
            now.columns().subList(0, columns.size()),
            now.partitionColumns(),
            now.primaryKey(),
            now.comment(),
            now.lifecycleDays(),
            now.size(),
            now.properties());
    UpsertSpec spec = UpsertSpec.of(WriteSpec.appending(then), updated);
    return sequence < 0
        ? spec
        : new UpsertSpec(spec.write(), spec.updated(), then.columns().get(sequence));
  }
}
