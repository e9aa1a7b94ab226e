package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.Bytes;
import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.McType;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads an ARRAY, MAP or STRUCT from JSON, guided by the column's type. Any value may also stand
 * inside a string, as odpscmd writes them. It works on bytes, since a leaf need not be UTF-8.
 */
final class JsonParser {
  private static final byte[] NULL = "null".getBytes(US_ASCII);

  private final ValueParser leaves;
  private final byte[] text;
  private final int start;
  private final int end;
  private int at;
  private @Nullable TextBuffer unescaped;

  /** The last token read. */
  private byte[] token = Bytes.EMPTY;

  private int tokenStart;
  private int tokenEnd;

  JsonParser(ValueParser leaves, byte[] text, int start, int end) {
    this.leaves = leaves;
    this.text = text;
    this.start = start;
    this.end = end;
    at = start;
  }

  void parseWhole(ColumnWriter column) {
    if (peek() != '[' && peek() != '{' && peek() != 'n') {
      throw expected(column, column.type().kind() == McType.Kind.ARRAY ? "[" : "{");
    }
    value(column);
    if (peek() >= 0) {
      throw expected(column, "the end");
    }
  }

  private void value(ColumnWriter column) {
    McType.Kind kind = column.type().kind();
    int first = peek();
    if ((first == '[' || first == '{') && kind != McType.Kind.JSON) {
      container(column);
    } else if (readToken(column, false)) {
      leaves.parse(column, token, tokenStart, tokenEnd);
    } else if (Arrays.equals(token, tokenStart, tokenEnd, NULL, 0, NULL.length)) {
      column.writeNull();
    } else if (column.type().children().isEmpty()) {
      leaves.parse(column, token, tokenStart, tokenEnd);
    } else {
      throw expected(column, kind == McType.Kind.ARRAY ? "[" : "{");
    }
  }

  private void container(ColumnWriter column) {
    McType.Kind kind = column.type().kind();
    boolean array = kind == McType.Kind.ARRAY;
    if (!array && kind != McType.Kind.MAP && kind != McType.Kind.STRUCT) {
      throw expected(column, "a single value");
    }
    char close = array ? ']' : '}';
    take(column, array ? '[' : '{');
    column.begin();
    BitSet written = new BitSet(0);
    for (boolean more = peek() != close; more; more = peek() == ',' && take(column, ',')) {
      if (kind != McType.Kind.STRUCT) {
        leaves.addEntry(column, text, start, end);
      }
      value(array ? column.element() : member(column, written));
    }
    take(column, close);
    column.end();
  }

  /** Reads a key and its colon, and returns where its value goes. */
  private ColumnWriter member(ColumnWriter column, BitSet written) {
    readToken(column, true);
    take(column, ':');
    if (column.type().kind() == McType.Kind.MAP) {
      leaves.parse(column.key(), token, tokenStart, tokenEnd);
      return column.value();
    }
    String name = new String(token, tokenStart, tokenEnd - tokenStart, UTF_8);
    int field = Columns.indexOf(column.type().fields(), name);
    if (field < 0 || written.get(field)) {
      throw column.badValue(
          ByteSearch.show(text, start, end),
          (field < 0 ? "the type has no field " : "it repeats field ")
              + ByteSearch.show(token, tokenStart, tokenEnd));
    }
    written.set(field);
    return column.field(field);
  }

  /** Reads a string, or bare text up to its separator. True for a string. */
  private boolean readToken(ColumnWriter column, boolean key) {
    if (peek() == '"') {
      readString(column);
      return true;
    }
    int from = at;
    for (int depth = 0; at < end; ) {
      byte next = text[at];
      if (depth == 0 && (next == ',' || next == ']' || next == '}' || (key && next == ':'))) {
        break;
      }
      if (next == '"') {
        readString(column);
      } else {
        depth += next == '[' || next == '{' ? 1 : next == ']' || next == '}' ? -1 : 0;
        at++;
      }
    }
    if (at == from) {
      throw expected(column, "a value");
    }
    token = text;
    tokenStart = from;
    tokenEnd = at;
    while (ByteSearch.isSpace(text[tokenEnd - 1])) {
      tokenEnd--;
    }
    return false;
  }

  private void readString(ColumnWriter column) {
    token = text;
    tokenStart = ++at;
    while (at < end && text[at] != '"' && text[at] != '\\') {
      at++;
    }
    tokenEnd = at;
    if (at < end && text[at] == '\\') {
      TextBuffer out = unescaped == null ? new TextBuffer() : unescaped;
      unescaped = out;
      out.size = 0;
      out.add(text, tokenStart, at);
      while (at < end && text[at] != '"') {
        if (text[at] == '\\') {
          unescape(column, out);
        } else {
          out.add(text[at++]);
        }
      }
      token = out.bytes;
      tokenStart = 0;
      tokenEnd = out.size;
    }
    take(column, '"');
  }

  private void unescape(ColumnWriter column, TextBuffer out) {
    if (at + 1 < end && "\"\\/bfnrt".indexOf(text[at + 1]) >= 0) {
      out.add(Escapes.control(text[at + 1]));
      at += 2;
      return;
    }
    char first = codeUnit(column);
    char second = Character.isSurrogate(first) ? codeUnit(column) : 0;
    if (Character.isSurrogate(first) && !Character.isSurrogatePair(first, second)) {
      throw expected(column, "both halves of a surrogate pair");
    }
    out.add(
        second == 0
            ? String.valueOf(first)
            : Character.toString(Character.toCodePoint(first, second)));
  }

  private char codeUnit(ColumnWriter column) {
    String escape = new String(text, at, Math.min(6, end - at), ISO_8859_1);
    if (!escape.startsWith("\\u")
        || escape.length() < 6
        || !escape.chars().skip(2).allMatch(digit -> Character.digit(digit, 16) >= 0)) {
      throw expected(column, "a JSON escape");
    }
    at += 6;
    return (char) Integer.parseInt(escape, 2, 6, 16);
  }

  private int peek() {
    at = ByteSearch.skipSpaces(text, at, end);
    return at < end ? text[at] & 0xFF : -1;
  }

  private boolean take(ColumnWriter column, char wanted) {
    if (peek() != wanted) {
      throw expected(column, String.valueOf(wanted));
    }
    at++;
    return true;
  }

  private BadValueException expected(ColumnWriter column, String what) {
    return column.badValue(
        ByteSearch.show(text, start, end),
        "it is not JSON of that type: expected " + what + " at byte " + (at - start + 1));
  }
}
