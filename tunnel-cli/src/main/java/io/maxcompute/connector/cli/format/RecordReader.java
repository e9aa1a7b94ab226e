package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads UTF-8 text record by record and counts its lines. A record lasts until the next is read.
 */
public final class RecordReader {
  private static final int LONGEST_EVER = 200 << 20;

  /** Limits a record, so that a quote that is never closed cannot fill the heap. */
  static final int LONGEST_RECORD =
      (int) Math.min(LONGEST_EVER, Runtime.getRuntime().maxMemory() / 8 >> 20 << 20);

  /** A longer record is taken for data unread, because looking ahead keeps it in memory. */
  private static final int LONGEST_LOOKED_AT = 64 * 1024;

  private static final String RAW_HINT =
      " If quotes are ordinary characters in this file, give -cf false.";

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  private final InputStream in;
  private final String name;
  private final Dialect dialect;
  private final byte[] terminator;
  private final Fields fields;
  private final FieldScanner scanner;
  private final Fields laterFields;
  private final FieldScanner laterScanner;

  private byte[] buffer = new byte[16 * 1024];
  private int limit;
  private boolean ended;
  private long dropped;
  private int recordStart;
  private int position;
  private long line;
  private long nextLine;

  /**
   * The last answer of {@link #lookAhead}, which holds for the records up to {@link #seenUntil}.
   */
  private Following seen = Following.DATA;

  private long seenUntil = -1;

  /** {@code name} and {@code firstLine} are for messages. */
  public RecordReader(InputStream in, Dialect dialect, String name, long firstLine) {
    this.in = in;
    this.name = name;
    this.dialect = dialect;
    nextLine = firstLine;
    terminator = dialect.terminator();
    fields = new Fields(dialect);
    scanner = new FieldScanner(dialect, fields);
    laterFields = new Fields(dialect);
    laterScanner = new FieldScanner(dialect, laterFields);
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
    int end = scanner.plainEnd(buffer, position, limit);
    if (end == FieldScanner.INCOMPLETE) {
      return next();
    }
    endRecord(end, 0);
    return true;
  }

  /** Moves to the next record that is not a blank line. */
  boolean nextWithText() throws IOException {
    while (next()) {
      if (!fields.isBlank()) {
        return true;
      }
    }
    return false;
  }

  /**
   * Classifies the records after this one, which stays the current record.
   *
   * @param classifier returns null to go on to the next record. It must be the same in every call
   */
  Following lookAhead(Function<Fields, @Nullable Following> classifier) throws IOException {
    if (offset() <= seenUntil) {
      return seen;
    }
    int ahead = 0;
    Following found = null;
    while (found == null) {
      int from = position + ahead;
      int end = from < limit ? scan(laterScanner, from) : FieldScanner.INCOMPLETE;
      if (from == limit && ended) {
        found = Following.END;
      } else if (end != FieldScanner.INCOMPLETE) {
        found = end - from > LONGEST_LOOKED_AT ? Following.DATA : classifier.apply(laterFields);
        ahead = found == null ? end - position : ahead;
      } else if (ended || limit - from > LONGEST_LOOKED_AT || ahead >= LONGEST_RECORD) {
        found = Following.DATA;
      } else {
        readAhead(Math.max(LONGEST_LOOKED_AT, ahead / 2));
      }
    }
    seen = found;
    seenUntil = offset() + ahead;
    return found;
  }

  /** Skips the first lines of the input. */
  void skipLines(long count) throws IOException {
    for (long skipped = 0; skipped < count && (position < limit || !ended); skipped++) {
      skipLine();
    }
  }

  /** Skips one line, and ignores any quotes in it. */
  void skipLine() throws IOException {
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

  String name() {
    return name;
  }

  /** Whether the record starts with a byte-order mark, as the headers inside joined files do. */
  boolean followsByteOrderMark() {
    return ByteSearch.startsWith(buffer, recordStart, position, BYTE_ORDER_MARK);
  }

  Dialect dialect() {
    return dialect;
  }

  long line() {
    return line;
  }

  Fields fields() {
    return fields;
  }

  String show() {
    int end = position;
    while (end > recordStart && (buffer[end - 1] == '\n' || buffer[end - 1] == '\r')) {
      end--;
    }
    return ByteSearch.show(buffer, recordStart, end);
  }

  boolean hasStrayQuote() {
    return scanner.strayField() >= 0;
  }

  /** Refuses a record with text after a closing quote. */
  void checkQuotes() {
    if (hasStrayQuote()) {
      throw bad(
          "field %s goes on after its closing quote, in %s. Double a quote inside quotes, or give --escape '\\' for a file that Spark wrote.%s"
              .formatted(scanner.strayField() + 1, show(), RAW_HINT));
    }
  }

  public String place() {
    return name + ", line " + line;
  }

  BadInputException bad(String problem) {
    return new BadInputException(place() + ": " + problem);
  }

  /** Makes the record at {@link #position} the current one. False if that takes more input. */
  private boolean split() {
    int end = scan(scanner, position);
    if (end == FieldScanner.INCOMPLETE && ended) {
      line = nextLine;
      throw bad(
          "the quote that opens field "
              + (fields.count + 1)
              + " is never closed: the input may be cut short, or need --escape."
              + RAW_HINT);
    }
    if (end == FieldScanner.INCOMPLETE) {
      return false;
    }
    endRecord(end, scanner.innerLines());
    if (scanner.innerLines() > 0) {
      // A misplaced quote has joined several lines, so they cannot be discarded as one record.
      checkQuotes();
    }
    return true;
  }

  private int scan(FieldScanner with, int from) {
    // A download quotes a value that starts with a byte-order mark, so a bare mark began a file.
    boolean marked =
        buffer[from] == BYTE_ORDER_MARK[0]
            && dialect.style() != Dialect.Style.NOTHING
            && ByteSearch.startsWith(buffer, from, limit, BYTE_ORDER_MARK);
    return with.scan(buffer, from + (marked ? BYTE_ORDER_MARK.length : 0), limit, ended);
  }

  /** Reads into a new array, because the current record's fields point into the old one. */
  private void readAhead(int bytes) throws IOException {
    int kept = limit - recordStart;
    buffer = Arrays.copyOfRange(buffer, recordStart, limit + bytes);
    dropped += recordStart;
    position -= recordStart;
    recordStart = 0;
    limit = kept + in.readNBytes(buffer, kept, bytes);
    ended = limit < buffer.length;
  }

  private void endRecord(int end, int innerLines) {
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
              + " MiB. Either a quote is never closed, or records end in something else than -rd says"
              + (LONGEST_RECORD < LONGEST_EVER
                  ? ", or it needs a larger -Xmx in TUNNEL_JAVA_OPTS."
                  : ".")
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
