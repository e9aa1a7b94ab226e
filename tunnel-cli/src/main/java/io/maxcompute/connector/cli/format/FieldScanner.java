package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.batch.Bytes;

/** Finds where a record and its fields end, by a dialect's delimiters, quotes and escapes. */
final class FieldScanner {
  /** The record goes on beyond the bytes given. At the end of the input, a quote is open. */
  static final int INCOMPLETE = -1;

  private final Dialect dialect;
  private final Fields fields;
  private final byte[] delimiter;
  private final byte[] terminator;
  private final boolean quotes;
  private final boolean backslashes;
  private final long delimiters;
  private final long terminators;
  private final long escapes;
  private final long quotesOrEscapes;
  private final int longestSeparator;

  private byte[] buffer = Bytes.EMPTY;
  private int limit;
  private boolean ended;
  private int strayField;
  private int innerLines;
  private byte mark;
  private boolean endsRecord;

  FieldScanner(Dialect dialect, Fields fields) {
    this.dialect = dialect;
    this.fields = fields;
    delimiter = dialect.delimiter();
    terminator = dialect.terminator();
    quotes = dialect.style() == Dialect.Style.QUOTES;
    backslashes = dialect.style() == Dialect.Style.BACKSLASHES;
    delimiters = ByteSearch.repeat(delimiter[0]);
    terminators = ByteSearch.repeat(terminator[0]);
    escapes = backslashes ? ByteSearch.repeat('\\') : terminators;
    quotesOrEscapes = quotes ? ByteSearch.repeat(dialect.quote()) : escapes;
    longestSeparator = Math.max(2, Math.max(delimiter.length, terminator.length));
  }

  /**
   * Fills the fields with those of the record that starts at {@code from}.
   *
   * @param last whether the input ends at {@code to}
   * @return where the next record starts, or {@link #INCOMPLETE}
   */
  int scan(byte[] bytes, int from, int to, boolean last) {
    buffer = bytes;
    limit = to;
    ended = last;
    innerLines = 0;
    strayField = -1;
    fields.reset(bytes);
    int at = from;
    do {
      at = delimiter.length == 1 ? plainFields(at) : at;
      int start = quotes ? afterOpeningQuote(at) : at;
      int closing = -1;
      mark = 0;
      if (start > at) {
        closing = closingQuote(start);
        if (closing == INCOMPLETE) {
          return INCOMPLETE;
        }
        at = closing + 1;
      }
      at = separator(at);
      if (at == INCOMPLETE) {
        return INCOMPLETE;
      }
      int end = at;
      if (closing >= 0) {
        if (strayField < 0 && ByteSearch.skipSpaces(buffer, closing + 1, at) < at) {
          strayField = fields.count;
        }
        end = closing;
      } else if (endsRecord && dialect.anyLineEnd() && end > start && buffer[end - 1] == '\r') {
        end--;
      }
      fields.add(start, end, mark);
      at = Math.min(limit, at + (endsRecord ? terminator.length : delimiter.length));
    } while (!endsRecord);
    return at;
  }

  /** Where the next record starts if nothing in this one needs a scan, or {@link #INCOMPLETE}. */
  int plainEnd(byte[] bytes, int from, int to) {
    int at = ByteSearch.find(bytes, from, to, terminators, quotesOrEscapes, quotesOrEscapes);
    return at < to && terminator.length == 1 && bytes[at] == terminator[0] ? at + 1 : INCOMPLETE;
  }

  /** The record's first field with text after its closing quote; negative if there is none. */
  int strayField() {
    return strayField;
  }

  /** The line breaks inside the record's values. */
  int innerLines() {
    return innerLines;
  }

  /** Fast path for plain fields that end in a delimiter. Returns where the next field starts. */
  private int plainFields(int from) {
    byte[] bytes = buffer;
    int[] places = fields.bounds;
    byte[] marks = fields.marks;
    int start = from;
    int count = fields.count;
    int room = marks.length - Long.BYTES;
    for (int at = from; at <= limit - Long.BYTES && count < room; at += Long.BYTES) {
      long word = Bytes.getLong(bytes, at);
      long others =
          ByteSearch.matches(word, terminators) | ByteSearch.matches(word, quotesOrEscapes);
      long found = ByteSearch.matches(word, delimiters) & (Long.lowestOneBit(others) - 1);
      for (; found != 0; found &= found - 1) {
        int end = at + (Long.numberOfTrailingZeros(found) >>> 3);
        places[2 * count] = start;
        places[2 * count + 1] = end;
        marks[count++] = 0;
        start = end + 1;
      }
      if (others != 0) {
        break;
      }
    }
    fields.count = count;
    return start;
  }

  /** Where a quoted field's text starts; {@code from} if the field is not quoted. */
  private int afterOpeningQuote(int from) {
    int at = from;
    while (at < limit && buffer[at] == ' ' && delimiter[0] != ' ' && terminator[0] != ' ') {
      at++;
    }
    return at < limit && buffer[at] == dialect.quote() ? at + 1 : from;
  }

  private int closingQuote(int from) {
    byte quote = dialect.quote();
    byte escape = dialect.escape();
    mark = Fields.QUOTED;
    for (int at = from; ; at++) {
      at =
          ByteSearch.find(
              buffer, at, limit, quotesOrEscapes, ByteSearch.repeat(escape), terminators);
      if (at == limit || (at + longestSeparator > limit && !ended)) {
        return INCOMPLETE;
      }
      if (buffer[at] == escape
          && at + 1 < limit
          && (buffer[at + 1] == quote || buffer[at + 1] == escape)) {
        mark |= Fields.ESCAPED;
        at++;
      } else if (buffer[at] == quote) {
        return at;
      } else if (ByteSearch.startsWith(buffer, at, limit, terminator)) {
        innerLines++;
      }
    }
  }

  /** The next delimiter, terminator or end of input, or {@link #INCOMPLETE}. */
  private int separator(int from) {
    for (int at = from; ; at++) {
      at = ByteSearch.find(buffer, at, limit, delimiters, terminators, escapes);
      if (at + longestSeparator > limit && !ended) {
        return INCOMPLETE;
      }
      endsRecord = at == limit || isAt(at, terminator);
      if (endsRecord || isAt(at, delimiter)) {
        return at;
      }
      if (backslashes && buffer[at] == '\\') {
        mark |= Fields.ESCAPED;
        at++;
        innerLines += ByteSearch.startsWith(buffer, at, limit, terminator) ? 1 : 0;
      }
    }
  }

  private boolean isAt(int at, byte[] separator) {
    return buffer[at] == separator[0]
        && (separator.length == 1 || ByteSearch.startsWith(buffer, at, limit, separator));
  }
}
