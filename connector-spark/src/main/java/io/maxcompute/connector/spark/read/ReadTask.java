package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.read.split.ReadSplit;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** The splits that one task reads, one after another. */
record ReadTask(List<ReadSplit> splits) implements InputPartition {
  static InputPartition[] of(List<List<ReadSplit>> tasks) {
    return tasks.stream().map(ReadTask::new).toArray(InputPartition[]::new);
  }
}
