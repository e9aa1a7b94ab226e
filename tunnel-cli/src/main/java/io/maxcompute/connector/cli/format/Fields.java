package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The fields of one record, as places in the buffer that it was read into. */
final class Fields {
  /** Far more than a table has columns. Further fields are only counted. */
  static final int MAX_FIELDS = 1 << 15;

  static final byte QUOTED = 1;
  static final byte ESCAPED = 2;

  private final Dialect dialect;
  private final TextBuffer unescaped = new TextBuffer();

  /** Each field's start and end. The scanner's fast path fills this, the marks and the count. */
  int[] bounds = new int[64];

  byte[] marks = new byte[32];
  int count;

  /** Where the field that {@link #select} chose lies in the array that it returned. */
  int valueStart;

  int valueEnd;

  private byte[] buffer = Bytes.EMPTY;

  Fields(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Starts a record that lies in these bytes. */
  void reset(byte[] bytes) {
    buffer = bytes;
    count = 0;
  }

  /** Reserves room for eight more fields, so that the fast path needs no check for each. */
  void add(int start, int end, byte mark) {
    if (count >= marks.length - Long.BYTES && marks.length < MAX_FIELDS) {
      marks = Arrays.copyOf(marks, 2 * marks.length);
      bounds = Arrays.copyOf(bounds, 2 * marks.length);
    }
    if (count < marks.length) {
      bounds[2 * count] = start;
      bounds[2 * count + 1] = end;
      marks[count] = mark;
    }
    count++;
  }

  boolean isQuoted(int field) {
    return (marks[field] & QUOTED) != 0;
  }

  /** Whether a field reads as the null marker does, inside quotes or not. */
  boolean spellsNullMarker(int field) {
    return dialect.isNullMarker(buffer, bounds[2 * field], bounds[2 * field + 1]);
  }

  boolean areEmpty() {
    for (int field = 0; field < Math.min(count, MAX_FIELDS); field++) {
      if (bounds[2 * field] < bounds[2 * field + 1]) {
        return false;
      }
    }
    return true;
  }

  /** The first field that is not blank, or -1. */
  int firstWithText() {
    for (int field = 0; field < Math.min(count, MAX_FIELDS); field++) {
      if (hasText(field)) {
        return field;
      }
    }
    return -1;
  }

  boolean onlyFirstHasText() {
    for (int field = Math.min(count, MAX_FIELDS) - 1; field > 0; field--) {
      if (hasText(field)) {
        return false;
      }
    }
    return hasText(0);
  }

  private boolean hasText(int field) {
    int end = bounds[2 * field + 1];
    return ByteSearch.skipSpaces(buffer, bounds[2 * field], end) < end;
  }

  /** A quick test of the first byte, which rules out nearly all other values. */
  boolean mayBeTotals(int field) {
    int end = bounds[2 * field + 1];
    int start = ByteSearch.skipSpaces(buffer, bounds[2 * field], end);
    return buffer[start] < '-' || "GSTgst".indexOf(buffer[start]) >= 0;
  }

  /** Whether a space follows some separator, and no unquoted value lacks one. */
  boolean areSpaced() {
    return !lackASpace()
        && IntStream.range(1, Math.min(count, MAX_FIELDS))
            .anyMatch(
                field ->
                    isQuoted(field)
                        ? buffer[bounds[2 * field] - 2] == ' '
                            && dialect.delimiter()[dialect.delimiter().length - 1] != ' '
                        : bounds[2 * field] < bounds[2 * field + 1]);
  }

  /** Whether some unquoted value follows its separator without a space. */
  boolean lackASpace() {
    return IntStream.range(1, Math.min(count, MAX_FIELDS))
        .anyMatch(field -> !isQuoted(field) && startsWithText(field));
  }

  void drop(Padding padding) {
    boolean single = padding == Padding.SINGLE;
    for (int field = single ? 1 : 0; field < Math.min(count, MAX_FIELDS); field++) {
      if (isQuoted(field)) {
        continue;
      }
      int start = bounds[2 * field];
      int end = bounds[2 * field + 1];
      int last = single ? Math.min(end, start + 1) : end;
      while (start < last && buffer[start] == ' ') {
        start++;
      }
      while (padding == Padding.AROUND && start < end && buffer[end - 1] == ' ') {
        end--;
      }
      bounds[2 * field] = start;
      bounds[2 * field + 1] = end;
    }
  }

  private boolean startsWithText(int field) {
    return bounds[2 * field] < bounds[2 * field + 1] && buffer[bounds[2 * field]] != ' ';
  }

  /** Whether all fields are quoted, even one that needs no quotes. A download never does that. */
  boolean areAllQuotedWithoutNeed(FieldEscaper escaper) {
    int known = Math.min(count, MAX_FIELDS);
    for (int field = 0; field < known; field++) {
      if (!isQuoted(field)) {
        return false;
      }
    }
    return IntStream.range(0, known)
        .anyMatch(
            field ->
                (marks[field] & ESCAPED) == 0
                    && escaper.isSafe(buffer, bounds[2 * field], bounds[2 * field + 1]));
  }

  /** Whether the record is a line of nothing but white space. */
  boolean isBlank() {
    return count == 1
        && marks[0] == 0
        && ByteSearch.skipSpaces(buffer, bounds[0], bounds[1]) == bounds[1];
  }

  /** Returns the array that holds a field, without its quotes and escapes. */
  byte[] select(int field) {
    valueStart = bounds[2 * field];
    valueEnd = bounds[2 * field + 1];
    if ((marks[field] & ESCAPED) == 0) {
      return buffer;
    }
    unescaped.size = 0;
    Escapes.undo(dialect, buffer, valueStart, valueEnd, unescaped);
    valueStart = 0;
    valueEnd = unescaped.size;
    return unescaped.bytes;
  }

  String text(int field) {
    byte[] bytes = select(field);
    return new String(bytes, valueStart, valueEnd - valueStart, UTF_8);
  }

  List<String> texts() {
    return IntStream.range(0, Math.min(count, MAX_FIELDS)).mapToObj(this::text).toList();
  }
}
