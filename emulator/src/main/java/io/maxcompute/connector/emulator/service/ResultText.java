package io.maxcompute.connector.emulator.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.sql.Outcome;
import io.maxcompute.connector.emulator.sql.Relation;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A task's result as the API gives it: for a query, its first rows as CSV. */
final class ResultText {
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter NANOS =
      new DateTimeFormatterBuilder()
          .append(SECONDS)
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private ResultText() {}

  static byte[] of(Outcome outcome) {
    Relation result = outcome.rows();
    return result == null ? outcome.text().getBytes(UTF_8) : csv(result);
  }

  /** Built with a character for each byte, so that text which is not UTF-8 passes unchanged. */
  static byte[] csv(Relation result) {
    List<Field> fields = result.fields();
    StringBuilder csv = new StringBuilder();
    csv.append(
        fields.stream()
            .map(field -> quoted(bytes(field.name())))
            .collect(Collectors.joining(",", "", "\n")));
    for (List<?> row : result.rows().limit(Instances.MAX_LIMITED_ROWS).values(fields)) {
      csv.append(
          IntStream.range(0, row.size())
              .mapToObj(i -> cell(row.get(i), fields.get(i).type()))
              .collect(Collectors.joining(",", "", "\n")));
    }
    return csv.toString().getBytes(StandardCharsets.ISO_8859_1);
  }

  private static String cell(@Nullable Object value, DataType type) {
    if (value == null) {
      return "\\N";
    }
    boolean bare = value instanceof Number || value instanceof Boolean || type.isTime();
    return bare ? text(value, type) : quoted(text(value, type));
  }

  private static String text(@Nullable Object value, DataType type) {
    if (value == null) {
      return "NULL";
    } else if (value instanceof Map<?, ?> entries) {
      return entries.entrySet().stream()
          .map(e -> text(e.getKey(), type.child(0)) + ":" + text(e.getValue(), type.child(1)))
          .collect(Collectors.joining(", ", "{", "}"));
    } else if (value instanceof List<?> parts) {
      boolean isArray = type.kind() == Kind.ARRAY;
      return IntStream.range(0, parts.size())
          .mapToObj(
              i ->
                  (isArray ? "" : bytes(type.children().get(i).name()) + ":")
                      + text(parts.get(i), type.part(i)))
          .collect(Collectors.joining(", ", isArray ? "[" : "{", isArray ? "]" : "}"));
    } else if (value instanceof byte[] bytes) {
      return type.kind() == Kind.BINARY
          ? quotedPrintable(bytes)
          : new String(bytes, StandardCharsets.ISO_8859_1);
    } else if (value instanceof Instant || value instanceof LocalDateTime) {
      return (type.kind() == Kind.DATETIME ? SECONDS : NANOS).format((TemporalAccessor) value);
    }
    return value instanceof BigDecimal decimal
        ? decimal.stripTrailingZeros().toPlainString()
        : bytes(value.toString());
  }

  private static String quotedPrintable(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte b : bytes) {
      if (b >= ' ' && b <= '~' && b != '=') {
        text.append((char) b);
      } else {
        text.append('=').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return text.toString();
  }

  private static String bytes(String text) {
    return new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1);
  }

  private static String quoted(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
