package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recognises a file's header among its records, where joining files has left copies of it. */
final class RecurringHeader {
  /** What a record is. */
  enum Match {
    NONE,
    SAME,
    /** It names the same columns in another order. */
    REORDERED
  }

  private final Header header;
  private final List<String> names;
  private final int[] columns;

  /** What a header may start with, by the first byte in lower case. */
  private final byte[][][] starts = new byte[256][0][];

  RecurringHeader(Header header, List<String> names) {
    this.header = header;
    this.names = names.stream().map(RecurringHeader::bare).toList();
    columns = header.match(names);
    Stream.concat(this.names.stream(), header.names().stream())
        .filter(name -> !name.isEmpty())
        .flatMap(name -> Stream.of(name, "\uFEFF" + name))
        .distinct()
        .map(name -> name.getBytes(UTF_8))
        .collect(Collectors.groupingBy(name -> lower(name[0])))
        .forEach((first, all) -> starts[first] = all.toArray(byte[][]::new));
  }

  Match match(Fields fields) {
    if (!startsWithAName(fields)) {
      return Match.NONE;
    }
    List<String> texts = fields.texts();
    if (texts.stream().map(RecurringHeader::bare).toList().equals(names)) {
      return Match.SAME;
    }
    if (header.countNamed(texts) < header.requiredCount()) {
      return Match.NONE;
    }
    return Arrays.equals(header.match(texts), columns) ? Match.SAME : Match.REORDERED;
  }

  /** This runs for every record, so it makes no object. */
  private boolean startsWithAName(Fields fields) {
    int field = fields.firstWithText();
    if (field < 0) {
      return false;
    }
    byte[] text = fields.select(field);
    int to = fields.valueEnd;
    int from = ByteSearch.skipSpaces(text, fields.valueStart, to);
    if (from == to) {
      return false;
    }
    for (byte[] name : starts[lower(text[from])]) {
      int same = 0;
      while (same < name.length
          && from + same < to
          && lower(text[from + same]) == lower(name[same])) {
        same++;
      }
      if (same == name.length && ByteSearch.skipSpaces(text, from + same, to) == to) {
        return true;
      }
    }
    return false;
  }

  private static int lower(byte value) {
    return (value | 0x20) & 0xFF;
  }

  private static String bare(String name) {
    return name.replace("\uFEFF", "").strip();
  }
}
