package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.read.streaming.Offset;

/**
 * How many partitions a stream has taken on. A file of this name holds them, with the latest last.
 */
final class PartitionOffset extends Offset {
  private static final Pattern JSON =
      Pattern.compile("\\{\"version\":1,\"partitions\":(\\d{1,9})}");

  final int partitions;

  PartitionOffset(int partitions) {
    this.partitions = partitions;
  }

  static PartitionOffset parse(String json) {
    Matcher match = JSON.matcher(json);
    if (!match.matches()) {
      throw new MaxComputeException(
          "Cannot restore the stream from the offset "
              + json
              + ": another source or a later release stored it. Use that, or a new checkpoint location.");
    }
    return new PartitionOffset(Integer.parseInt(match.group(1)));
  }

  String fileName() {
    return Integer.toString(partitions);
  }

  @Override
  public String json() {
    return "{\"version\":1,\"partitions\":" + partitions + "}";
  }
}
