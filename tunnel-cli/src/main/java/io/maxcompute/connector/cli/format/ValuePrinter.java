package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.nio.charset.CharsetEncoder;
import java.util.Base64;
import java.util.List;
import org.apache.commons.codec.binary.Hex;
import org.jspecify.annotations.Nullable;

/** Prints a value of any type that is not NULL, as UTF-8 and without quotes. One thread uses it. */
final class ValuePrinter {
  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);
  private static final byte[] NULL = "null".getBytes(US_ASCII);

  private final ValueFormat format;
  private final NumberPrinter numbers;
  private final TimePrinter times;
  private final Utf8Check utf8 = new Utf8Check();
  private final @Nullable CharsetEncoder encoder;
  private final TextBuffer moved = new TextBuffer();

  ValuePrinter(ValueFormat format) {
    this.format = format;
    numbers = new NumberPrinter(format);
    times = new TimePrinter(format);
    encoder = format.charset().equals(UTF_8) ? null : format.charset().newEncoder();
  }

  void print(Vector vector, int row, TextBuffer out) {
    switch (vector.type().kind()) {
      case BOOLEAN -> out.add(vector.getBoolean(row) ? TRUE : FALSE);
      case TINYINT -> NumberPrinter.integer(vector.getByte(row), out);
      case SMALLINT -> NumberPrinter.integer(vector.getShort(row), out);
      case INT -> NumberPrinter.integer(vector.getInt(row), out);
      case BIGINT -> NumberPrinter.integer(vector.getLong(row), out);
      case FLOAT -> numbers.single(vector.getFloat(row), out);
      case DOUBLE -> numbers.floating(vector.getDouble(row), out);
      case DECIMAL -> numbers.decimal(vector, row, out);
      case STRING, VARCHAR, CHAR, JSON -> text(vector, row, out);
      case BINARY -> binary(vector, row, out);
      case DATE -> TimePrinter.date(vector.getInt(row), out);
      case DATETIME ->
          times.time(
              Math.floorDiv(vector.getLong(row), 1000),
              Math.floorMod(vector.getLong(row), 1000) * 1_000_000,
              true,
              out);
      case TIMESTAMP -> times.time(vector.getSeconds(row), vector.getNanos(row), true, out);
      case TIMESTAMP_NTZ -> times.time(vector.getSeconds(row), vector.getNanos(row), false, out);
      case ARRAY, MAP -> entries(vector, row, out);
      case STRUCT -> struct(vector, row, out);
      case UNSUPPORTED -> throw new IllegalStateException(vector.path() + " can hold only NULL");
    }
  }

  private void text(Vector vector, int row, TextBuffer out) {
    byte[] bytes = vector.bytes();
    int from = vector.offset(row);
    int to = from + vector.length(row);
    if (format.checksText() && !ByteSearch.isAscii(bytes, from, to)) {
      if (!utf8.isValid(bytes, from, to)) {
        throw new BadValueException(
            vector.path(),
            vector.type(),
            ByteSearch.show(bytes, from, to),
            "it is not UTF-8 text. To write its bytes as they are, give -c ignore");
      }
      if (encoder != null && !encoder.canEncode(vector.getString(row))) {
        throw new BadValueException(
            vector.path(),
            vector.type(),
            ByteSearch.show(bytes, from, to),
            format.charset() + " lacks one of its characters. Give another -c, such as UTF-8");
      }
    }
    out.add(bytes, from, to);
  }

  private void binary(Vector vector, int row, TextBuffer out) {
    switch (format.binary()) {
      case RAW ->
          out.add(vector.bytes(), vector.offset(row), vector.offset(row) + vector.length(row));
      case HEX -> out.add(Hex.encodeHexString(vector.getBytes(row)));
      case BASE64 -> out.add(Base64.getEncoder().encode(vector.getBytes(row)));
    }
  }

  private void entries(Vector vector, int row, TextBuffer out) {
    boolean map = vector.type().kind() == McType.Kind.MAP;
    int first = vector.offset(row);
    out.add(map ? '{' : '[');
    for (int entry = first; entry < first + vector.length(row); entry++) {
      if (entry > first) {
        out.add(',');
      }
      if (map) {
        int start = out.size;
        print(vector.key(), entry, out);
        enquote(start, out);
        out.add(':');
      }
      member(map ? vector.value() : vector.element(), entry, out);
    }
    out.add(map ? '}' : ']');
  }

  private void struct(Vector vector, int row, TextBuffer out) {
    List<Column> fields = vector.type().fields();
    for (int i = 0; i < fields.size(); i++) {
      out.add(i == 0 ? '{' : ',');
      int start = out.size;
      out.add(fields.get(i).name());
      enquote(start, out);
      out.add(':');
      member(vector.field(i), row, out);
    }
    out.add('}');
  }

  private void member(Vector vector, int row, TextBuffer out) {
    if (vector.isNull(row)) {
      out.add(NULL);
      return;
    }
    int start = out.size;
    print(vector, row, out);
    boolean bare =
        switch (vector.type().kind()) {
          case ARRAY, MAP, STRUCT -> true;
          case BOOLEAN -> format.bareJsonNumbers();
          // JSON has no NaN.
          case TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL ->
              format.bareJsonNumbers() && NumberParser.isDigit(out.bytes[out.size - 1]);
          default -> false;
        };
    if (!bare) {
      enquote(start, out);
    }
  }

  /** Turns what follows {@code start} into a JSON string. */
  private void enquote(int start, TextBuffer out) {
    moved.size = 0;
    moved.add(out.bytes, start, out.size);
    out.size = start;
    out.add('"');
    for (int i = 0; i < moved.size; i++) {
      byte value = moved.bytes[i];
      if (value != '"' && value != '\\' && (value < 0 || value >= ' ')) {
        out.add(value);
        continue;
      }
      int known = "\"\\\b\f\n\r\t".indexOf(value);
      out.add('\\');
      if (known >= 0) {
        out.add("\"\\bfnrt".charAt(known));
      } else {
        out.add("u00%02x".formatted(value));
      }
    }
    out.add('"');
  }
}
