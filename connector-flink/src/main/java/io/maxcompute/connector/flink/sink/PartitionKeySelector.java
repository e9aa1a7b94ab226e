package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.PartitionFields;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.MathUtils;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** Sends all rows of a partition to one writer, in their order. */
final class PartitionKeySelector<T> implements KeySelector<T, Integer> {
  private static final long serialVersionUID = 1L;

  private final SinkSpec sink;
  private final SerializableFunction<T, RowData> converter;
  private final boolean generated;
  private transient @Nullable PartitionFields fields;

  private PartitionKeySelector(SinkSpec sink, SerializableFunction<T, RowData> converter) {
    this.sink = sink;
    this.converter = converter;
    generated = !sink.spec().shuffleColumns().equals(sink.spec().dynamicColumns());
  }

  /**
   * In batch mode {@code keyBy} sorts the rows and so reorders the changes to a key. With unaligned
   * checkpoints Flink refuses anything else.
   */
  static <T> DataStream<T> shuffle(
      DataStream<T> rows,
      CommitMode mode,
      SinkSpec sink,
      SerializableFunction<T, RowData> converter) {
    PartitionKeySelector<T> selector = new PartitionKeySelector<>(sink, converter);
    if (mode == CommitMode.AT_CHECKPOINTS) {
      return rows.keyBy(selector, Types.INT);
    }
    Partitioner<Integer> toWriter = (hash, writers) -> Math.floorMod(hash, writers);
    return rows.partitionCustom(toWriter, selector);
  }

  @Override
  public Integer getKey(T element) {
    if (fields == null) {
      fields = new PartitionFields(sink.fields(), sink.spec());
    }
    // Rows need not bring a generated key, so one writer takes all of such a table.
    try {
      return MathUtils.murmurHash(generated ? 0 : fields.read(converter.apply(element)).hashCode());
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
  }
}
