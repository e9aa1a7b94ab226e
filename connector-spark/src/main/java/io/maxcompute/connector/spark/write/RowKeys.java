package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.convert.StoredValues;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Finds the key of a row in a Delta table: its primary key and its partition, as the table will
 * hold them.
 */
final class RowKeys {
  /** Odd and without a pattern, so that it spreads the parts of a key over all bits. */
  private static final long HASH_FACTOR = 0x9E3779B97F4A7C15L;

  private final List<String> names = new ArrayList<>();
  private final List<Function<InternalRow, @Nullable Object>> parts = new ArrayList<>();

  RowKeys(WriteJob job) {
    for (String name : job.table().primaryKey()) {
      names.add(name);
      parts.add(dataColumn(job, name));
    }
    for (Column key : job.spec().dynamicColumns()) {
      names.add(key.name());
      parts.add(partitionKey(job, key));
    }
  }

  private static Function<InternalRow, @Nullable Object> dataColumn(WriteJob job, String name) {
    int position = SparkTypes.indexOf(job.schema(), name);
    DataType type = job.schema().fields()[position].dataType();
    McType target = job.table().columns().get(Columns.indexOf(job.table().columns(), name)).type();
    return row -> StoredValues.of(row, position, type, target);
  }

  private static Function<InternalRow, @Nullable Object> partitionKey(WriteJob job, Column key) {
    TimePartitioning time = TimePartitioning.of(job.table()).orElse(null);
    if (time != null) {
      Function<InternalRow, @Nullable Object> source = dataColumn(job, time.column());
      return row -> time.valueOf(source.apply(row));
    }
    int position = SparkTypes.indexOf(job.schema(), key.name());
    DataType type = job.schema().fields()[position].dataType();
    return row -> {
      String text =
          row.isNullAt(position) ? null : PartitionRows.toText(row.get(position, type), type);
      text = job.spec().orNullPartition(key, text);
      return text == null ? null : PartitionValues.canonical(key, text);
    };
  }

  /** The values may point into the row. */
  List<@Nullable Object> of(InternalRow row) {
    List<@Nullable Object> key = new ArrayList<>(parts.size());
    parts.forEach(part -> key.add(part.apply(row)));
    return key;
  }

  static long hash(List<@Nullable Object> key) {
    long hash = 0;
    for (Object value : key) {
      hash =
          (hash + (value instanceof Long number ? number : Objects.hashCode(value))) * HASH_FACTOR;
    }
    return hash;
  }

  String describe(List<@Nullable Object> key) {
    return IntStream.range(0, key.size())
        .mapToObj(
            i ->
                names.get(i)
                    + "="
                    + (key.get(i) instanceof BigDecimal number
                        ? number.toPlainString()
                        : key.get(i)))
        .collect(Collectors.joining(", "));
  }
}
