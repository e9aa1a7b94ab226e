package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;

/**
 * How fields and records are marked, as UTF-8.
 *
 * @param terminator ends a record
 * @param anyLineEnd whether the user named no terminator, so that both CRLF and LF end a record
 */
public record Dialect(
    Style style,
    byte[] delimiter,
    byte[] terminator,
    boolean anyLineEnd,
    byte quote,
    byte escape,
    byte[] nullMarker) {
  /** What protects a value that holds a delimiter. */
  public enum Style {
    QUOTES,
    BACKSLASHES,
    NOTHING
  }

  /** The dialect of the file that starts with these bytes, whose lines may end in CR alone. */
  public Dialect forFile(byte[] head) {
    int balance = 0;
    boolean quoted = false;
    for (int i = 0; anyLineEnd && i < head.length; i++) {
      if (quoted && escape != quote && head[i] == escape) {
        i++;
      } else if (style == Style.QUOTES && head[i] == quote) {
        quoted = !quoted;
      } else if (!quoted && head[i] == '\n') {
        balance--;
      } else if (!quoted && head[i] == '\r' && i + 1 < head.length && head[i + 1] != '\n') {
        balance++;
      }
    }
    byte[] end = {(byte) (balance > 0 ? '\r' : '\n')};
    return anyLineEnd
        ? new Dialect(style, delimiter, end, balance <= 0, quote, escape, nullMarker)
        : this;
  }

  Dialect withBackslashes() {
    return new Dialect(style, delimiter, terminator, anyLineEnd, quote, (byte) '\\', nullMarker);
  }

  /**
   * Empty if the delimiter is also the quote, the escape, or part of the terminator or null marker.
   */
  Optional<Dialect> withDelimiter(String other) {
    String marks =
        new String(terminator, UTF_8)
            + new String(nullMarker, UTF_8)
            + (char) quote
            + (char) escape
            + '\\';
    return marks.contains(other)
        ? Optional.empty()
        : Optional.of(
            new Dialect(
                style, other.getBytes(UTF_8), terminator, anyLineEnd, quote, escape, nullMarker));
  }

  /** Whether a number or the like could be spelled as the null marker is. */
  boolean markerCanBeValue() {
    return new String(nullMarker, UTF_8)
        .matches("(?i)[-+.]*[0-9].*|true|false|nan|[-+]?inf(inity)?|[\\[{].*");
  }

  boolean isNullMarker(byte[] bytes, int from, int to) {
    return to - from == nullMarker.length && ByteSearch.startsWith(bytes, from, to, nullMarker);
  }
}
