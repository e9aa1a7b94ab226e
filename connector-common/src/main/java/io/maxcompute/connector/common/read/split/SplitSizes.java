package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.util.ArrayList;
import java.util.List;

/** How many bytes one task should read. */
public final class SplitSizes {
  /** Below this, another task costs more than it gains. */
  public static final long SMALLEST_USEFUL = 8 << 20;

  /** What opening a request costs, in bytes that could have been read meanwhile. */
  private static final long OPEN_COST = 1 << 20;

  private SplitSizes() {}

  /** An even share for each task, up to {@code scan.split-size}. */
  public static long targetBytes(
      Settings settings, List<? extends ReadSplit> splits, int parallelism) {
    long total = splits.stream().mapToLong(split -> split.estimatedBytes() + OPEN_COST).sum();
    long share = Math.max(SMALLEST_USEFUL, total / Math.max(1, parallelism) + 1);
    return Math.min(settings.get(Options.SPLIT_SIZE), share);
  }

  /** Groups splits into tasks, in order, so that tiny partitions share one. */
  public static List<List<ReadSplit>> pack(
      Settings settings, List<ReadSplit> splits, int parallelism) {
    long target = targetBytes(settings, splits, parallelism);
    List<List<ReadSplit>> tasks = new ArrayList<>();
    long filled = 0;
    for (ReadSplit split : splits) {
      if (tasks.isEmpty() || filled + split.estimatedBytes() > target) {
        tasks.add(new ArrayList<>());
        filled = 0;
      }
      tasks.get(tasks.size() - 1).add(split);
      filled += split.estimatedBytes() + OPEN_COST;
    }
    return tasks;
  }
}
