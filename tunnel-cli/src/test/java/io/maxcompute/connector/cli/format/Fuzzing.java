package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the fuzz targets share. The first byte of an input chooses among a target's cases. */
final class Fuzzing {
  private static final List<Dialect> DIALECTS =
      List.of(
          dialect(Dialect.Style.QUOTES, ",", "", '"', ""),
          dialect(Dialect.Style.QUOTES, ";", "\r\n", '\\', "NA"),
          dialect(Dialect.Style.QUOTES, "||", "|~|", '"', "0"),
          dialect(Dialect.Style.QUOTES, " ", "", '"', ""),
          dialect(Dialect.Style.BACKSLASHES, "\t", "", '"', "\\N"),
          dialect(Dialect.Style.BACKSLASHES, "::", ";;", '"', "\\N"),
          dialect(Dialect.Style.NOTHING, "，", "", '"', ""));

  private Fuzzing() {}

  static <T> T choose(byte[] input, List<T> cases) {
    return cases.get(input.length == 0 ? 0 : (input[0] & 0xFF) % cases.size());
  }

  static byte[] text(byte[] input) {
    return Arrays.copyOfRange(input, Math.min(1, input.length), input.length);
  }

  static Dialect dialect(byte[] input) {
    return choose(input, DIALECTS);
  }

  static ValueFormat format(@Nullable DateTimeFormatter pattern) {
    return new ValueFormat(
        ZoneId.of("America/New_York"),
        pattern,
        UTF_8,
        true,
        ValueFormat.Binary.HEX,
        false,
        false,
        true,
        false);
  }

  /**
   * Parses a value, and checks that it prints as text which reads back the same. Null if it is
   * refused or NULL.
   */
  static @Nullable Object parse(String type, ValueFormat format, byte[] text) {
    Vector value;
    try {
      value = read(type, format, text);
    } catch (BadValueException refused) {
      return null;
    }
    if (value.isNull(0)) {
      return null;
    }
    ValueFormat usual = format(null);
    byte[] printed = print(value, usual);
    assertThat(print(read(type, usual, printed), usual)).isEqualTo(printed);
    return value.get(0);
  }

  private static Vector read(String type, ValueFormat format, byte[] text) {
    BatchBuilder row = new BatchBuilder(List.of(new Column("c", McType.parse(type))), 8 << 20);
    new ValueParser(DIALECTS.get(0), format).parse(row.column(0), text, 0, text.length);
    row.endRow();
    return row.batch().column(0);
  }

  private static byte[] print(Vector value, ValueFormat format) {
    TextBuffer out = new TextBuffer();
    new ValuePrinter(format).print(value, 0, out);
    return Arrays.copyOf(out.bytes, out.size);
  }

  /** An empty terminator stands for any line end. */
  static Dialect dialect(
      Dialect.Style style, String delimiter, String terminator, char escape, String marker) {
    return new Dialect(
        style,
        delimiter.getBytes(UTF_8),
        (terminator.isEmpty() ? "\n" : terminator).getBytes(UTF_8),
        terminator.isEmpty(),
        (byte) '"',
        (byte) escape,
        marker.getBytes(UTF_8));
  }
}
