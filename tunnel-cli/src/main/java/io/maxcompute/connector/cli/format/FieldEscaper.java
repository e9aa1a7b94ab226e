package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.batch.Bytes;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.codec.binary.Base16;
import org.jspecify.annotations.Nullable;

/** Quotes or escapes a printed field where it would otherwise read back as something else. */
final class FieldEscaper {
  /** At the start of a file these would be taken for a byte-order mark or for gzip. */
  private static final List<byte[]> FILE_MARKS =
      Stream.of("efbbbf", "fffe", "feff", "1f8b").map(new Base16(true)::decode).toList();

  private final Dialect dialect;
  private final byte[] delimiter;
  private final byte[] terminator;
  private final long delimiters;
  private final long terminators;
  private final long quotesOrEscapes;
  private final TextBuffer moved = new TextBuffer();

  FieldEscaper(Dialect dialect) {
    this.dialect = dialect;
    delimiter = dialect.delimiter();
    terminator = dialect.terminator();
    delimiters = ByteSearch.repeat(delimiter.length == 0 ? '\n' : delimiter[0]);
    terminators = ByteSearch.repeat(terminator.length == 0 ? '\n' : terminator[0]);
    quotesOrEscapes =
        ByteSearch.repeat(dialect.style() == Dialect.Style.BACKSLASHES ? '\\' : dialect.quote());
  }

  /** Whether numbers, booleans and times in their built-in formats never need escaping. */
  boolean numbersAreSafe() {
    return !dialect.markerCanBeValue()
        && LongStream.of(delimiters, terminators, quotesOrEscapes)
            .map(repeated -> repeated & 0xFF)
            .noneMatch(
                first ->
                    (first < 128 && Character.isLetterOrDigit((int) first))
                        || "+-.: ".indexOf((int) first) >= 0);
  }

  /** Whether a value needs no quotes or escapes in any field. */
  boolean isSafe(byte[] bytes, int from, int to) {
    return !dialect.isNullMarker(bytes, from, to)
        && !startsLikeFileMark(bytes, from, to)
        && IntStream.range(from, to).noneMatch(at -> needsEscape(bytes, at, to, Bytes.EMPTY));
  }

  /**
   * Quotes or escapes the last field in {@code out}, which begins at {@code start}.
   *
   * @return why it cannot be written in this dialect, or null
   */
  @Nullable String protect(TextBuffer out, int start, boolean first, boolean last) {
    byte[] bytes = out.reserve(Long.BYTES);
    boolean isMarker = dialect.isNullMarker(bytes, start, out.size);
    if (!isMarker
        && ByteSearch.isOrdinary(
            bytes, start, out.size, delimiters, terminators, quotesOrEscapes)) {
      return null;
    }
    boolean ambiguous = isMarker || (first && startsLikeFileMark(bytes, start, out.size));
    byte[] following = last ? terminator : delimiter;
    boolean hasSpecialByte = false;
    for (int at = start; at < out.size && !hasSpecialByte; at++) {
      hasSpecialByte = needsEscape(bytes, at, out.size, following);
    }
    if (dialect.style() == Dialect.Style.NOTHING) {
      return hasSpecialByte
          ? "it holds a delimiter, which -cf false cannot protect. Leave -cf out, or choose another -fd or -rd"
          : isMarker
              ? "it would read back as NULL under -cf false. Leave -cf out, or choose another -ni"
              : null;
    }
    if (!hasSpecialByte && !ambiguous) {
      return null;
    }
    moved.size = 0;
    moved.add(bytes, start, out.size);
    out.size = start;
    if (dialect.style() == Dialect.Style.QUOTES) {
      quote(out);
      return null;
    }
    escape(out, ambiguous && !(isMarker && hasSpecialByte), following);
    return dialect.isNullMarker(out.bytes, start, out.size)
        ? "it would read back as NULL. Choose another --nullmarker"
        : null;
  }

  private boolean needsEscape(byte[] bytes, int at, int end, byte[] following) {
    byte value = bytes[at];
    boolean raw = dialect.style() == Dialect.Style.NOTHING;
    if (value == '\n' || value == '\r'
        ? !raw || dialect.anyLineEnd()
        : !raw && value == (byte) quotesOrEscapes) {
      return true;
    }
    return (value == (byte) delimiters && begins(delimiter, bytes, at, end, following))
        || (value == (byte) terminators && begins(terminator, bytes, at, end, following));
  }

  /** Whether a separator begins here, even if it is completed by what follows the field. */
  private static boolean begins(byte[] separator, byte[] bytes, int at, int end, byte[] following) {
    for (int i = 0; i < separator.length; i++) {
      int past = at + i - end;
      if (past < following.length && separator[i] != (past < 0 ? bytes[at + i] : following[past])) {
        return false;
      }
    }
    return separator.length > 0;
  }

  private static boolean startsLikeFileMark(byte[] bytes, int from, int to) {
    for (byte[] mark : FILE_MARKS) {
      if (ByteSearch.startsWith(bytes, from, to, mark)) {
        return true;
      }
    }
    return false;
  }

  private void quote(TextBuffer out) {
    out.add(dialect.quote());
    for (int i = 0; i < moved.size; i++) {
      byte value = moved.bytes[i];
      if (value == dialect.quote() || value == dialect.escape()) {
        out.add(dialect.escape());
      }
      out.add(value);
    }
    out.add(dialect.quote());
  }

  private void escape(TextBuffer out, boolean ambiguous, byte[] following) {
    // A whole character is spelled in hex, so that the file stays valid text.
    boolean inHex = ambiguous;
    for (int i = 0; i < moved.size; i++) {
      byte value = moved.bytes[i];
      inHex &= i == 0 || (value & 0xC0) == 0x80;
      if (inHex) {
        out.add("\\x%02x".formatted(value));
      } else if (needsEscape(moved.bytes, i, moved.size, following)) {
        out.add('\\');
        out.add(value == '\n' ? 'n' : value == '\r' ? 'r' : value == '\t' ? 't' : value);
      } else {
        out.add(value);
      }
    }
  }
}
