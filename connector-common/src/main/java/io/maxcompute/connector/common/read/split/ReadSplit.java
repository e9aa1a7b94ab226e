package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.OptionalLong;

/** Rows that one task reads. */
public sealed interface ReadSplit extends Serializable
    permits RowRange, IndexedSplit, UnopenedPartition {
  /** Unique among all splits, and unchanged by progress. */
  String id();

  Transport transport();

  /**
   * The partition of all its rows. Empty if there is none, or if the batches hold the keys as
   * columns.
   */
  PartitionSpec partition();

  /** Empty where the transport does not count rows while it plans. */
  OptionalLong rowCount();

  long estimatedBytes();

  /** Its rows before any filter, for metrics. It may be an estimate. */
  default long plannedRows() {
    return rowCount().orElse(0);
  }

  /**
   * Whether its rows come in the same order every time, so that a count of rows is enough to resume
   * it.
   */
  default boolean keepsOrder() {
    return true;
  }

  /** Whether it has a session. A reader takes only splits that have one. */
  default boolean isOpen() {
    return !(this instanceof UnopenedPartition);
  }

  /** What is left after {@code rowsRead} more rows, of a split that {@link #keepsOrder}. */
  ReadSplit after(long rowsRead);

  /** The same for any split, given the {@link Batch#fingerprint} of the last row read. */
  default ReadSplit after(long rowsRead, long fingerprint) {
    return after(rowsRead);
  }

  /** Its first rows, at most {@code count} of them. */
  ReadSplit first(long count);

  /** The bytes begin with the format's version and the transport. */
  byte[] toBytes();

  static ReadSplit fromBytes(byte[] bytes) {
    return StoredForm.<ReadSplit>fromBytes(
        "a read split",
        bytes,
        Map.of(
            RowRange.VERSION,
            RowRange::read,
            UnopenedPartition.VERSION,
            UnopenedPartition::read,
            RowRange.STORAGE_VERSION,
            RowRange::read,
            IndexedSplit.VERSION,
            IndexedSplit::read));
  }

  /** For work that rests on exact counts. It refuses a split that has none. */
  static long countRows(Collection<ReadSplit> splits) {
    return splits.stream()
        .mapToLong(
            split ->
                split
                    .rowCount()
                    .orElseThrow(
                        () ->
                            new MaxComputeException(
                                "Cannot count the rows of %s without reading them."
                                    .formatted(split))))
        .sum();
  }
}
