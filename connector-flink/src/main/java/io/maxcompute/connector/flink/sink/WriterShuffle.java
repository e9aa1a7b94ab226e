package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.BucketFields;
import io.maxcompute.connector.flink.convert.PartitionFields;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.MathUtils;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends all rows of a partition to one writer, in their order. For an upsert it does that with each
 * bucket of a partition.
 *
 * <p>A row's key is a point on a circle, of which each writer has an equal arc. The partition's
 * hash gives the first point, and its buckets follow at equal distances.
 */
final class WriterShuffle<T> implements KeySelector<T, Integer> {
  private static final long serialVersionUID = 1L;

  /** Flink's default up to a parallelism of 85. With another number, buckets fall at random. */
  private static final int USUAL_KEY_GROUPS = 128;

  private final SinkSpec sink;
  private final SerializableFunction<T, RowData> converter;
  private final boolean generated;
  private transient @Nullable PartitionFields partition;
  private transient @Nullable BucketFields buckets;

  private WriterShuffle(SinkSpec sink, SerializableFunction<T, RowData> converter) {
    this.sink = sink;
    this.converter = converter;
    generated = !sink.spec().shuffleColumns().equals(sink.spec().dynamicColumns());
  }

  /**
   * In batch mode {@code keyBy} sorts the rows and so reorders the changes to a key. With unaligned
   * checkpoints Flink refuses anything else.
   */
  static <T> DataStream<T> apply(
      DataStream<T> rows,
      CommitMode mode,
      SinkSpec sink,
      SerializableFunction<T, RowData> converter) {
    WriterShuffle<T> points = new WriterShuffle<>(sink, converter);
    if (mode != CommitMode.AT_CHECKPOINTS) {
      Partitioner<Integer> toWriter = WriterShuffle::arcOf;
      return rows.partitionCustom(toWriter, points);
    }
    int groups = rows.getExecutionEnvironment().getMaxParallelism();
    int[] keys = keyForEachGroup(groups > 0 ? groups : USUAL_KEY_GROUPS);
    return rows.keyBy(row -> keys[arcOf(points.getKey(row), keys.length)], Types.INT);
  }

  @Override
  public Integer getKey(T element) {
    if (partition == null) {
      partition = new PartitionFields(sink.fields(), sink.spec());
      buckets =
          sink.upserts() ? new BucketFields(sink.fields(), sink.spec().table(), sink.zone()) : null;
    }
    try {
      RowData row = converter.apply(element);
      // Rows need not bring a generated key, so such a table counts as one partition.
      int first = MathUtils.bitMix(generated ? 0 : partition.read(row).hashCode());
      return buckets == null
          ? first
          : first + (int) (((2L * buckets.bucketOf(row) + 1) << 31) / buckets.count());
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
  }

  private static int arcOf(int point, int arcs) {
    return (int) ((Integer.toUnsignedLong(point) * arcs) >>> 32);
  }

  /** Flink hashes a key to find its group, which would leave some writers without a bucket. */
  private static int[] keyForEachGroup(int groups) {
    int[] keys = new int[groups];
    for (int key = 1, missing = groups; missing > 0; key++) {
      int group = MathUtils.murmurHash(key) % groups;
      if (keys[group] == 0) {
        keys[group] = key;
        missing--;
      }
    }
    return keys;
  }
}
