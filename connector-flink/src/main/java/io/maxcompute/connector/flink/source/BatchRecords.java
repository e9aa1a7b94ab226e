package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.Queue;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One batch on its way from the fetcher's thread to the task's, and the cursor over its rows. */
final class BatchRecords implements RecordsWithSplitIds<BatchRecords> {
  private final String splitId;
  private final BatchRows rows;
  private final Queue<BatchRows> free;
  private final int step;
  private boolean begun;
  private int index;

  /** With {@code counts}, the whole batch is one record. */
  BatchRecords(String splitId, BatchRows rows, boolean counts, Queue<BatchRows> free) {
    this.splitId = splitId;
    this.rows = rows;
    this.free = free;
    step = counts ? rows.size() : 1;
    index = -step;
  }

  /** How many of the split's rows the current record stands for. */
  int step() {
    return step;
  }

  boolean isLastRecord() {
    return index + step == rows.size();
  }

  /** With the number of rows, it names the place after the current record. */
  long fingerprint() {
    return rows.fingerprint(index + step - 1);
  }

  RowData row() {
    return rows.row(index);
  }

  @Override
  public @Nullable String nextSplit() {
    String next = begun ? null : splitId;
    begun = true;
    return next;
  }

  @Override
  public @Nullable BatchRecords nextRecordFromSplit() {
    index += step;
    return index < rows.size() ? this : null;
  }

  @Override
  public Set<String> finishedSplits() {
    return Set.of();
  }

  @Override
  public void recycle() {
    free.add(rows);
  }
}
