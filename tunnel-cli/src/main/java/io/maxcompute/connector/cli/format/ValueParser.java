package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.type.McType;
import java.util.Base64;
import org.apache.commons.codec.DecoderException;
import org.apache.commons.codec.binary.Hex;

/** Reads a value of any type from its text, straight into its column. One thread uses it. */
final class ValueParser {
  private final ValueFormat format;
  private final Dialect dialect;
  private final boolean markerCanBeValue;
  private final TimeParser times;
  private final Utf8Check utf8 = new Utf8Check();

  /** The memory that this row's containers take. */
  private long entryBytes;

  ValueParser(Dialect dialect, ValueFormat format) {
    this.format = format;
    this.dialect = dialect;
    markerCanBeValue = dialect.markerCanBeValue();
    times = new TimeParser(format);
  }

  static boolean isText(McType type) {
    return switch (type.kind()) {
      case STRING, VARCHAR, CHAR, BINARY -> true;
      default -> false;
    };
  }

  /** Whether the null marker, if it reaches {@link #parse}, is a value of this type. */
  boolean readsMarkerAsValue(McType type) {
    return isText(type)
        || markerCanBeValue
        || (type.kind() == McType.Kind.JSON && dialect.nullMarker().length > 0);
  }

  void beginRow() {
    entryBytes = 0;
  }

  /** Counts one more entry of an ARRAY or MAP, which can take far more memory than its text. */
  void addEntry(ColumnWriter container, byte[] text, int from, int to) {
    entryBytes += container.entryBytes();
    if (entryBytes > RecordReader.LONGEST_RECORD) {
      throw container.badValue(
          ByteSearch.show(text, from, to),
          "the row's entries take more than %s MiB in memory. A row may take an eighth of the heap, up to 200 MiB, so split it or give a larger -Xmx in TUNNEL_JAVA_OPTS"
              .formatted(RecordReader.LONGEST_RECORD >> 20));
    }
  }

  /** Text is taken as it is. Other values are trimmed, and are NULL when nothing is left. */
  void parse(ColumnWriter column, byte[] text, int from, int to) {
    McType.Kind kind = column.type().kind();
    if (kind == McType.Kind.STRING || kind == McType.Kind.VARCHAR || kind == McType.Kind.CHAR) {
      text(column, text, from, to);
      return;
    }
    if (kind == McType.Kind.BINARY) {
      binary(column, text, from, to);
      return;
    }
    int start = ByteSearch.skipSpaces(text, from, to);
    int end = to;
    while (end > start && ByteSearch.isSpace(text[end - 1])) {
      end--;
    }
    if (start == end
        || (!markerCanBeValue
            && kind != McType.Kind.JSON
            && dialect.isNullMarker(text, start, end))) {
      column.writeNull();
      return;
    }
    if (text[start] < 0 && LocalNumbers.appliesTo(column.type())) {
      byte[] ascii =
          LocalNumbers.inAscii(new String(text, start, end - start, UTF_8)).getBytes(UTF_8);
      if (ascii[0] >= 0) {
        parse(column, ascii, 0, ascii.length);
        return;
      }
    }
    switch (kind) {
      case TINYINT, SMALLINT, INT, BIGINT ->
          NumberParser.integer(column, text, start, end, format.exactExponents());
      case FLOAT, DOUBLE -> NumberParser.floating(column, text, start, end);
      case DECIMAL -> NumberParser.decimal(column, text, start, end, format.exactExponents());
      case BOOLEAN -> NumberParser.bool(column, text, start, end);
      case DATE -> times.date(column, text, start, end);
      case DATETIME, TIMESTAMP, TIMESTAMP_NTZ -> times.time(column, text, start, end);
      case ARRAY, MAP, STRUCT -> new JsonParser(this, text, start, end).parseWhole(column);
      default -> text(column, text, from, to);
    }
  }

  private void text(ColumnWriter column, byte[] text, int from, int to) {
    if (format.checksText() && !utf8.isValid(text, from, to)) {
      throw column.badValue(
          ByteSearch.show(text, from, to),
          "it is not "
              + format.charset()
              + " text. Name the file's encoding with -c, as in -c gbk, or keep the bytes with -c ignore");
    }
    column.writeBytes(text, from, to - from);
  }

  private void binary(ColumnWriter column, byte[] text, int from, int to) {
    if (format.binary() == ValueFormat.Binary.RAW) {
      column.writeBytes(text, from, to - from);
      return;
    }
    String spelled = new String(text, from, to - from, ISO_8859_1).strip();
    try {
      column.writeBytes(
          format.binary() == ValueFormat.Binary.HEX
              ? Hex.decodeHex(spelled)
              : Base64.getDecoder().decode(spelled));
    } catch (DecoderException | IllegalArgumentException e) {
      throw column.badValue(
          ByteSearch.show(text, from, to),
          "it is not the " + format.binary() + " that --binary-format announces");
    }
  }
}
