package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Reads UTF-8 text record by record and counts its lines. A record lasts until the next is read.
 */
public final class RecordReader {
  private static final int LONGEST_EVER = 200 << 20;

  /** Limits a record, so that a quote that is never closed cannot fill the heap. */
  static final int LONGEST_RECORD =
      (int) Math.min(LONGEST_EVER, Runtime.getRuntime().maxMemory() / 8 >> 20 << 20);

  private static final String RAW_HINT =
      " If quotes are ordinary characters in this file, give -cf false.";

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  private final InputStream in;
  private final String name;
  private final Dialect dialect;
  private final byte[] terminator;
  private final Fields fields;
  private final FieldScanner scanner;

  private byte[] buffer = new byte[16 * 1024];
  private int limit;
  private boolean ended;
  private long dropped;
  private int recordStart;
  private int position;
  private long line;
  private long nextLine;

  /** No text lies between this record and this offset. */
  private long noTextBefore;

  /** {@code name} and {@code firstLine} are for messages. */
  public RecordReader(InputStream in, Dialect dialect, String name, long firstLine) {
    this.in = in;
    this.name = name;
    this.dialect = dialect;
    nextLine = firstLine;
    terminator = dialect.terminator();
    fields = new Fields(dialect);
    scanner = new FieldScanner(dialect, fields);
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
   * Whether only white space, separators and quotes follow this record, which stays the current
   * one.
   */
  public boolean isLastWithText() throws IOException {
    int at = (int) Math.max(position, noTextBefore - dropped);
    while (true) {
      while (at < limit && isFiller(buffer[at])) {
        at++;
      }
      noTextBefore = dropped + at;
      if (at < limit || ended || buffer.length >= LONGEST_RECORD) {
        return at == limit && ended;
      }
      buffer =
          Arrays.copyOf(
              buffer, Math.min(LONGEST_RECORD, buffer.length + Math.max(4096, at - position)));
      limit += in.readNBytes(buffer, limit, buffer.length - limit);
      ended = limit < buffer.length;
    }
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

  /** Joined files leave one before each header but the first. */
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
    // A download protects a value that starts with a byte-order mark, so a bare one began a file.
    boolean marked =
        buffer[position] == BYTE_ORDER_MARK[0]
            && dialect.style() != Dialect.Style.NOTHING
            && ByteSearch.startsWith(buffer, position, limit, BYTE_ORDER_MARK);
    int end = scanner.scan(buffer, position + (marked ? BYTE_ORDER_MARK.length : 0), limit, ended);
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

  private boolean isFiller(byte value) {
    return ByteSearch.isSpace(value)
        || (value == dialect.quote() && dialect.style() == Dialect.Style.QUOTES)
        || holds(dialect.delimiter(), value)
        || holds(terminator, value);
  }

  private static boolean holds(byte[] separator, byte value) {
    for (byte part : separator) {
      if (part == value) {
        return true;
      }
    }
    return false;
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
