package io.maxcompute.connector.common.read.split;

import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;

/** Plans one scan over one transport. Planning again reuses what was opened. */
public interface SplitPlanner {
  long NO_LIMIT = Long.MAX_VALUE;

  Transport transport();

  /**
   * Splits that hold every row of the partitions, or at least the first {@code limit} rows.
   *
   * @param parallelism how many tasks can run at once; a small scan is spread over them
   */
  List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism);

  /**
   * What a plan would ask the service to do beyond sending columns; empty if nothing. It sends no
   * request.
   */
  default String explain(List<PartitionSpec> partitions, long limit) {
    return "";
  }
}
