package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.fault.Injection;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.Format;
import io.maxcompute.connector.emulator.wire.RowWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Which rows and columns a download asks for, and in what form.
 *
 * @param rawSize the bytes of rows after which the response ends, or 0
 * @param isResult whether the rows are those of a query
 */
record RangeRead(
    long from,
    long to,
    List<Field> schema,
    List<Integer> positions,
    Format format,
    Codec codec,
    long rawSize,
    boolean isResult,
    boolean withMetrics) {

  /** Whether encoding takes longer than copying. */
  boolean isCostly() {
    return format == Format.RECORD || codec != Codec.NONE;
  }

  void write(Rows rows, Injection faults, OutputStream out) throws IOException {
    Metrics metrics = new Metrics();
    RowWriter writer = format.writer(out, codec, isResult);
    writeRows(rows, faults, writer);
    writer.finish(withMetrics ? metrics.toJson() : "");
  }

  private void writeRows(Rows rows, Injection faults, RowWriter writer) throws IOException {
    long sent = 0;
    long bytes = 0;
    if (!faults.rowsSent(sent, writer)) {
      return;
    }
    for (Batch stored : rows.read(from, to)) {
      Batch rest = stored.select(schema, positions);
      while (rest.rows() > 0) {
        Batch head = rest.head();
        head = head.slice(0, (int) Math.min(head.rows(), faults.nextRow() - sent));
        writer.write(head);
        sent += head.rows();
        bytes += head.bytes();
        if (!faults.rowsSent(sent, writer) || (rawSize > 0 && bytes >= rawSize)) {
          return;
        }
        rest = rest.slice(head.rows(), rest.rows() - head.rows());
      }
    }
  }
}
