package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.fault.Injection;
import io.maxcompute.connector.emulator.wire.ArrowStream;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.TimeUnits;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The form of one reply to a read through the Storage API.
 *
 * @param firstRows the most rows in its first batch
 * @param batchBytes 0 for no limit
 */
record StorageStream(
    List<Field> schema,
    List<Field> columns,
    TimeUnits units,
    Codec codec,
    int firstRows,
    int batchRows,
    long batchBytes) {
  /**
   * One batch in this many is not compressed, to catch a client that ignores the flag of each
   * batch.
   */
  private static final int PLAIN_EVERY = 16;

  void write(List<StorageScan.Block> blocks, Injection faults, OutputStream out)
      throws IOException {
    ArrowStream stream = ArrowStream.begin(columns, units, out);
    writeRows(blocks, faults, stream, out);
    stream.end();
  }

  private void writeRows(
      List<StorageScan.Block> blocks, Injection faults, ArrowStream stream, OutputStream out)
      throws IOException {
    List<Integer> positions =
        columns.stream().map(column -> Field.indexOf(schema, column.name())).toList();
    long sent = 0;
    int batches = 0;
    if (!faults.rowsSent(sent, out)) {
      return;
    }
    for (StorageScan.Block block : blocks) {
      for (Batch stored : block.read()) {
        Batch rest = stored.select(schema, positions);
        while (rest.rows() > 0) {
          Batch head =
              head(rest, Math.min(sent == 0 ? firstRows : batchRows, faults.nextRow() - sent));
          stream.add(head, batches++ % PLAIN_EVERY == 1 ? Codec.NONE : codec);
          sent += head.rows();
          if (!faults.rowsSent(sent, out)) {
            return;
          }
          rest = rest.slice(head.rows(), rest.rows() - head.rows());
        }
      }
    }
  }

  private Batch head(Batch rest, long mostRows) {
    Batch head = rest.slice(0, (int) Math.min(rest.rows(), mostRows));
    while (batchBytes > 0 && head.rows() > 1 && head.bytes() > batchBytes) {
      head = head.slice(0, head.rows() / 2);
    }
    return head;
  }
}
