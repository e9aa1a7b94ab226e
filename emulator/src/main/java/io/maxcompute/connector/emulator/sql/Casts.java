package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts a column to another type: among numbers and text, among times, and within nesting. */
final class Casts {
  private Casts() {}

  /** Returns a column that has the batch's rows at the same positions. */
  static Column cast(Batch batch, int position, DataType target) {
    Column source = batch.columns().get(position);
    if (source.type().equals(target)) {
      return source;
    }
    Column result = Column.ofNulls(target, batch.from());
    for (int row = batch.from(); row < batch.to(); row++) {
      Values.add(result, cast(Values.get(source, row), target));
    }
    return result;
  }

  static @Nullable Object cast(@Nullable Object value, DataType target) {
    if (value instanceof List<?> parts
        && (target.kind() == Kind.ARRAY || parts.size() == target.children().size())) {
      List<@Nullable Object> result = new ArrayList<>();
      for (Object part : parts) {
        result.add(cast(part, target.part(result.size())));
      }
      return result;
    } else if (value instanceof Map<?, ?> entries && target.kind() == Kind.MAP) {
      Map<@Nullable Object, @Nullable Object> result = new LinkedHashMap<>();
      entries.forEach((k, v) -> result.put(cast(k, target.child(0)), cast(v, target.child(1))));
      return result;
    } else if (value instanceof Number number) {
      return number(number, target);
    } else if (value instanceof String text && isFloating(target)) {
      return new BigDecimal(text);
    } else if (value instanceof Instant time && target.kind() == Kind.TIMESTAMP_NTZ) {
      return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    } else if (value instanceof LocalDateTime time && target.kind() != Kind.TIMESTAMP_NTZ) {
      return time.toInstant(ZoneOffset.UTC);
    }
    return value;
  }

  private static Object number(Number number, DataType target) {
    if (target.isText()) {
      return number instanceof BigDecimal decimal
          ? decimal.stripTrailingZeros().toPlainString()
          : number.toString();
    } else if (target.isInteger()) {
      return new BigDecimal(number.toString()).setScale(0, RoundingMode.DOWN);
    } else if (target.kind() == Kind.DECIMAL) {
      int scale = target.decimalScale();
      return new BigDecimal(number.toString()).setScale(scale, RoundingMode.HALF_UP);
    }
    return number;
  }

  private static boolean isFloating(DataType type) {
    return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
  }
}
