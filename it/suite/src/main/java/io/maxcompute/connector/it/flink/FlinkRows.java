package io.maxcompute.connector.it.flink;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns Flink's rows into the plain Java values that the emulator uses. */
final class FlinkRows {
  private FlinkRows() {}

  static List<@Nullable Object> fields(Row row) {
    List<@Nullable Object> fields = new ArrayList<>();
    for (int i = 0; i < row.getArity(); i++) {
      fields.add(plain(row.getField(i)));
    }
    return fields;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Row row) {
      return fields(row);
    } else if (value instanceof Object[] array) {
      return fields(Row.of(array));
    } else if (value instanceof Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      map.forEach((key, entry) -> entries.put(plain(key), plain(entry)));
      return entries;
    }
    return value;
  }
}
