package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import io.maxcompute.connector.common.write.block.EncodedRows;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Cuts a bucket's changes into requests by their keys, so that all changes to a key travel together
 * and in order. Such requests may land in any order and any number of times. That lets a batch task
 * repeat them in a shared session.
 *
 * @param digest of the changes, whatever their order
 * @param pieces the number of requests for each bucket
 * @param mostRows in one request. Only keys with very many changes make a piece larger
 */
record KeyedCut(long digest, int pieces, long mostRows) {
  static KeyedCut of(SpoolReader spool, EncodedRows changes, long pieceBytes) {
    TableInfo table = spool.table();
    int count = BucketRouter.bucketsOf(table);
    Buckets buckets = new Buckets(table.columns(), table.primaryKey(), "", count);
    var sums =
        new Object() {
          final long[] bucketRows = new long[count];
          long bytes;
          long digest;
        };
    spool.read(
        changes,
        BucketSplitter.spooledColumns(table),
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            sums.bucketRows[buckets.of(batch, row)]++;
          }
          sums.bytes += batch.sizeInBytes();
          batch.takeFingerprints(sums.digest);
          sums.digest = batch.fingerprint(batch.rowCount() - 1);
        });
    long pieceRows = 1 + pieceBytes / (1 + sums.bytes / changes.rows());
    return new KeyedCut(
        sums.digest,
        (int) (1 + Arrays.stream(sums.bucketRows).max().orElse(0) / pieceRows),
        2 * pieceRows);
  }

  /** Copies the last change to each key of a piece, which has the same effect as all of them. */
  static <K> void keepLast(
      SpoolReader spool, EncodedRows piece, List<Column> columns, BlockBuffer<K> into, K name) {
    RowKeys keys = new RowKeys(spool.table());
    Map<List<Object>, Long> changesLeft = new HashMap<>();
    spool.read(
        piece,
        columns,
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            changesLeft.merge(keys.of(batch, row), 1L, Long::sum);
          }
        });
    spool.read(
        piece,
        columns,
        batch -> {
          for (int row = 0; row < batch.rowCount(); row++) {
            if (changesLeft.merge(keys.of(batch, row), -1L, Long::sum) == 0) {
              BatchBuilder kept = into.beginRow(name);
              for (int i = 0; i < columns.size(); i++) {
                kept.copy(i, batch.column(i), row);
              }
              into.endRow();
            }
          }
        });
  }
}
