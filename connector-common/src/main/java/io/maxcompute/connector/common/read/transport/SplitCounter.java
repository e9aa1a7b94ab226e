package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.split.IndexedSplit;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the rows of the Storage API's own splits, which takes reading one column of them. */
final class SplitCounter {
  private final MaxCompute service;
  private final List<Column> narrowest;
  private final Map<IndexedSplit, IndexedSplit> counted = new ConcurrentHashMap<>();

  /** {@code dataColumns} are those that the scan reads. */
  SplitCounter(MaxCompute service, List<Column> dataColumns) {
    this.service = service;
    narrowest = StorageSupport.narrowest(dataColumns).stream().toList();
  }

  /** The splits with their counts, except the empty ones. Each is read only once. */
  List<IndexedSplit> countAll(List<IndexedSplit> splits) {
    return Threads.callEach(splits, this::countOnce).stream()
        .filter(split -> split.rows() > 0)
        .toList();
  }

  /**
   * As {@link #countAll}, but it stops at {@code limit} rows and leaves out the splits after them.
   */
  List<IndexedSplit> countFirst(List<IndexedSplit> splits, long limit) {
    List<IndexedSplit> first = new ArrayList<>();
    long left = limit;
    for (int i = 0; i < splits.size() && left > 0; i++) {
      IndexedSplit split = count(splits.get(i), left);
      if (split.rows() > 0) {
        first.add(split);
        left -= split.rows();
      }
    }
    return first;
  }

  private IndexedSplit countOnce(IndexedSplit split) {
    // Not computeIfAbsent, which would block other keys during the read.
    IndexedSplit known = counted.get(split);
    if (known == null) {
      known = count(split, SplitPlanner.NO_LIMIT);
      counted.put(split, known);
    }
    return known;
  }

  private IndexedSplit count(IndexedSplit split, long most) {
    Batch batch = new Batch(List.of());
    long rows = 0;
    try (IndexedReader reader = new IndexedReader(service, narrowest)) {
      reader.open(split);
      while (rows < most && reader.next(batch)) {
        rows += batch.rowCount();
      }
    }
    return split.counted(Math.min(rows, most), rows >= most);
  }
}
