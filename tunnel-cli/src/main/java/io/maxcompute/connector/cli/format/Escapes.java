package io.maxcompute.connector.cli.format;

/** Removes the escapes from a field. */
final class Escapes {
  private Escapes() {}

  static void undo(Dialect dialect, byte[] bytes, int from, int to, TextBuffer out) {
    out.reserve(to - from);
    boolean quoted = dialect.style() == Dialect.Style.QUOTES;
    for (int at = from; at < to; at++) {
      byte value = bytes[at];
      if (at + 1 == to || value != (quoted ? dialect.escape() : '\\')) {
        out.add(value);
      } else if (quoted) {
        out.add(bytes[at + 1] == dialect.quote() || bytes[at + 1] == value ? bytes[++at] : value);
      } else if (bytes[at + 1] == 'x'
          && at + 3 < to
          && hexDigit(bytes[at + 2]) >= 0
          && hexDigit(bytes[at + 3]) >= 0) {
        out.add(hexDigit(bytes[at + 2]) << 4 | hexDigit(bytes[at + 3]));
        at += 3;
      } else {
        byte next = bytes[at + 1];
        int meant = control(next);
        // An unknown escape, as in a Windows path, keeps its backslash.
        boolean known = meant != next || !Character.isLetterOrDigit(next);
        out.add(known ? meant : value);
        at += known ? 1 : 0;
      }
    }
  }

  /** The control character that a letter stands for after a backslash, or else the letter. */
  static int control(byte letter) {
    return switch (letter) {
      case 'b' -> '\b';
      case 'f' -> '\f';
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      default -> letter;
    };
  }

  private static int hexDigit(byte value) {
    return Character.digit(value, 16);
  }
}
