package io.maxcompute.connector.emulator.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.sql.Outcome;
import io.maxcompute.connector.emulator.sql.Relation;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A task's result as the API gives it: for a query, its first rows as CSV. */
final class ResultText {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private ResultText() {}

  static String of(Outcome outcome) {
    Relation result = outcome.rows();
    if (result == null) {
      return outcome.text();
    }
    StringBuilder csv = new StringBuilder();
    line(result.fields().stream().map(Field::name).toList(), csv);
    result
        .rows()
        .limit(Instances.MAX_LIMITED_ROWS)
        .values(result.fields())
        .forEach(row -> line(row, csv));
    return csv.toString();
  }

  private static void line(List<?> values, StringBuilder csv) {
    csv.append(values.stream().map(ResultText::cell).collect(Collectors.joining(",", "", "\n")));
  }

  private static String cell(@Nullable Object value) {
    if (value == null) {
      return "\\N";
    } else if (value instanceof Number || value instanceof Boolean) {
      return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    } else if (value instanceof Instant || value instanceof LocalDateTime) {
      return TIME.format((TemporalAccessor) value);
    }
    String text = value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
