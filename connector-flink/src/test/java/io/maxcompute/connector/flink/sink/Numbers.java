package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.flink.Feed;
import java.util.Base64;
import java.util.Random;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Bounded inputs for batch writes. */
final class Numbers {
  private Numbers() {}

  /** The rows {@code (id, v)}, dealt out evenly to the tasks after it. */
  static DataStream<Long> upTo(StreamExecutionEnvironment env, long last) {
    return env.fromSequence(1, last).setParallelism(1).rebalance();
  }

  static RowData plain(long id) {
    return Feed.of(RowKind.INSERT, id, "v" + id);
  }

  /** A row too large to travel with a task's result, so that the task sends a block. */
  static RowData large(long id) {
    byte[] noise = new byte[900_000];
    new Random(id).nextBytes(noise);
    return Feed.of(RowKind.INSERT, id, Base64.getEncoder().encodeToString(noise));
  }

  /** Odd ids go to partition {@code a} and even ones to {@code b}. */
  static RowData partitioned(long id) {
    return Feed.of(RowKind.INSERT, id, "v" + id, id % 2 == 1 ? "a" : "b");
  }
}
