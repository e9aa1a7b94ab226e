package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Cuts UTF-8 text into records and fields, which stay in its buffer until the next record. */
public final class RecordReader {
  /** An open quote must not take the whole heap before it is reported. */
  private static final int LONGEST_RECORD =
      (int) Math.min(200 << 20, Runtime.getRuntime().maxMemory() / 8 >> 20 << 20);

  /** Far more than a table has columns. Further fields are only counted. */
  static final int MOST_FIELDS = 1 << 15;

  private static final String RAW_HINT =
      " If quotes are ordinary characters in this file, give -cf false.";
  private static final byte QUOTED = 1;
  private static final byte ESCAPED = 2;

  private final InputStream in;
  private final String name;
  private final Dialect dialect;
  private final byte[] delimiter;
  private final byte[] terminator;
  private final boolean quotes;
  private final boolean backslashes;
  private final boolean byteDelimited;
  private final long delimiters;
  private final long terminators;
  private final long escapes;
  private final long protectors;
  private final int longestSeparator;
  private final TextBuffer unescaped = new TextBuffer();

  private byte[] buffer = new byte[16 * 1024];
  private int limit;
  private boolean ended;
  private long dropped;
  private int recordStart;
  private int position;
  private long line;
  private long nextLine;

  private int[] bounds = new int[64];
  private byte[] marks = new byte[32];
  private int fields;
  private int strayField;
  private int innerLines;
  private byte mark;
  private boolean endsRecord;

  /** Where the field that {@link #select} chose lies in the array that it returned. */
  int valueStart;

  int valueEnd;

  /** {@code name} and {@code firstLine} are for messages. */
  public RecordReader(InputStream in, Dialect dialect, String name, long firstLine) {
    this.in = in;
    this.name = name;
    this.dialect = dialect;
    nextLine = firstLine;
    delimiter = dialect.delimiter();
    terminator = dialect.terminator();
    quotes = dialect.style() == Dialect.Style.QUOTES;
    backslashes = dialect.style() == Dialect.Style.BACKSLASHES;
    byteDelimited = delimiter.length == 1;
    delimiters = ByteSearch.repeat(delimiter[0]);
    terminators = ByteSearch.repeat(terminator[0]);
    escapes = backslashes ? ByteSearch.repeat('\\') : terminators;
    protectors = quotes ? ByteSearch.repeat(dialect.quote()) : escapes;
    longestSeparator = Math.max(2, Math.max(delimiter.length, terminator.length));
  }

  /** Moves to the next record. False at the end. */
  public boolean next() throws IOException {
    while (position < limit || !ended) {
      if (position < limit && split()) {
        return true;
      }
      fill();
    }
    return false;
  }

  /** As {@link #next}, but faster, because it may leave the fields unknown. */
  public boolean skip() throws IOException {
    int at = ByteSearch.find(buffer, position, limit, terminators, protectors, protectors);
    if (at == limit || terminator.length > 1 || buffer[at] != terminator[0]) {
      return next();
    }
    innerLines = 0;
    endRecord(at + 1);
    return true;
  }

  /** Passes over one line, whatever quotes it holds. */
  public void skipLine() throws IOException {
    while (position < limit || !ended) {
      if (limit - position < terminator.length && !ended) {
        fill();
      } else if (ByteSearch.startsWith(buffer, position, limit, terminator)) {
        position += terminator.length;
        nextLine++;
        return;
      } else {
        position++;
      }
    }
  }

  /** The bytes up to the end of this record. */
  public long offset() {
    return dropped + position;
  }

  /** The line after this record. */
  public long nextLine() {
    return nextLine;
  }

  /** Writes this record as it was read, ending it if the input did not. */
  public void copyTo(OutputStream out, boolean terminated) throws IOException {
    out.write(buffer, recordStart, position - recordStart);
    if (terminated
        && !ByteSearch.startsWith(
            buffer, Math.max(recordStart, position - terminator.length), position, terminator)) {
      out.write(terminator);
    }
  }

  Dialect dialect() {
    return dialect;
  }

  long line() {
    return line;
  }

  int fields() {
    return fields;
  }

  boolean isQuoted(int field) {
    return (marks[field] & QUOTED) != 0;
  }

  boolean isNullMarker(int field) {
    return !isQuoted(field)
        && dialect.isNullMarker(buffer, bounds[2 * field], bounds[2 * field + 1]);
  }

  boolean isBlank() {
    return fields == 1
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
    return IntStream.range(0, Math.min(fields, MOST_FIELDS)).mapToObj(this::text).toList();
  }

  String show() {
    int end = position;
    while (end > recordStart && (buffer[end - 1] == '\n' || buffer[end - 1] == '\r')) {
      end--;
    }
    return ByteSearch.show(buffer, recordStart, end);
  }

  /** Refuses a record with text after a closing quote. */
  void checkQuotes() {
    if (strayField >= 0) {
      throw bad(
          "field "
              + (strayField + 1)
              + " goes on after its closing quote, in "
              + show()
              + ". Double a quote inside quotes, or name its escape with --escape."
              + RAW_HINT);
    }
  }

  BadInputException bad(String problem) {
    return new BadInputException(name + ", line " + line + ": " + problem);
  }

  /** Finds the fields of the record at {@link #position}. False if that takes more input. */
  private boolean split() {
    int at = position;
    fields = 0;
    innerLines = 0;
    strayField = -1;
    do {
      at = byteDelimited ? plainFields(at) : at;
      int start = quotes ? afterOpeningQuote(at) : at;
      int closing = -1;
      mark = 0;
      if (start > at) {
        closing = closingQuote(start);
        if (closing < 0) {
          return false;
        }
        at = closing + 1;
      }
      at = separator(at);
      if (at < 0) {
        return false;
      }
      int end = at;
      if (closing >= 0) {
        strayField =
            strayField < 0 && ByteSearch.skipSpaces(buffer, closing + 1, at) < at
                ? fields
                : strayField;
        end = closing;
      } else if (endsRecord && dialect.anyLineEnd() && end > start && buffer[end - 1] == '\r') {
        end--;
      }
      addField(start, end);
      at = Math.min(limit, at + (endsRecord ? terminator.length : delimiter.length));
    } while (!endsRecord);
    endRecord(at);
    if (innerLines > 0) {
      // A stray quote has swallowed other lines, so this is more than one bad record.
      checkQuotes();
    }
    return true;
  }

  /** The fast way through fields that end in a delimiter. Returns where the first other starts. */
  private int plainFields(int from) {
    byte[] bytes = buffer;
    int[] places = bounds;
    int start = from;
    int count = fields;
    int room = marks.length - Long.BYTES;
    for (int at = from; at <= limit - Long.BYTES && count < room; at += Long.BYTES) {
      long word = Bytes.getLong(bytes, at);
      long others = ByteSearch.matches(word, terminators) | ByteSearch.matches(word, protectors);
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
    fields = count;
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
    mark = QUOTED;
    for (int at = from; ; at++) {
      at = ByteSearch.find(buffer, at, limit, protectors, ByteSearch.repeat(escape), terminators);
      if (at + longestSeparator > limit && !ended) {
        return -1;
      }
      if (at == limit) {
        line = nextLine;
        throw bad("the quote that opens field " + (fields + 1) + " is never closed." + RAW_HINT);
      }
      if (buffer[at] == escape
          && at + 1 < limit
          && (buffer[at + 1] == quote || buffer[at + 1] == escape)) {
        mark |= ESCAPED;
        at++;
      } else if (buffer[at] == quote) {
        return at;
      } else if (ByteSearch.startsWith(buffer, at, limit, terminator)) {
        innerLines++;
      }
    }
  }

  /** The next delimiter, terminator or end of input; -1 if that takes more input. */
  private int separator(int from) {
    for (int at = from; ; at++) {
      at = ByteSearch.find(buffer, at, limit, delimiters, terminators, escapes);
      if (at + longestSeparator > limit && !ended) {
        return -1;
      }
      endsRecord = at == limit || isAt(at, terminator);
      if (endsRecord || isAt(at, delimiter)) {
        return at;
      }
      if (backslashes && buffer[at] == '\\') {
        mark |= ESCAPED;
        at++;
        innerLines += ByteSearch.startsWith(buffer, at, limit, terminator) ? 1 : 0;
      }
    }
  }

  private boolean isAt(int at, byte[] separator) {
    return buffer[at] == separator[0]
        && (separator.length == 1 || ByteSearch.startsWith(buffer, at, limit, separator));
  }

  private void addField(int start, int end) {
    if (fields >= marks.length - Long.BYTES && marks.length < MOST_FIELDS) {
      marks = Arrays.copyOf(marks, 2 * marks.length);
      bounds = Arrays.copyOf(bounds, 2 * marks.length);
    }
    if (fields < marks.length) {
      bounds[2 * fields] = start;
      bounds[2 * fields + 1] = end;
      marks[fields] = mark;
    }
    fields++;
  }

  private void endRecord(int end) {
    recordStart = position;
    position = end;
    line = nextLine;
    nextLine += innerLines + 1;
  }

  private void fill() throws IOException {
    int kept = limit - position;
    if (kept >= LONGEST_RECORD) {
      line = nextLine;
      throw bad(
          "the record is longer than "
              + (LONGEST_RECORD >> 20)
              + " MiB. Either a quote is never closed, or records end in something else than -rd says."
              + RAW_HINT);
    }
    boolean grows = kept > buffer.length / 2 || (limit > 0 && buffer.length < 256 * 1024);
    byte[] target = grows ? new byte[Math.min(LONGEST_RECORD, 2 * buffer.length)] : buffer;
    System.arraycopy(buffer, position, target, 0, kept);
    buffer = target;
    dropped += position;
    position = 0;
    limit = kept + in.readNBytes(buffer, kept, buffer.length - kept);
    ended = limit < buffer.length;
  }
}
