package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides which column each field of a file belongs to. */
public final class Header {
  /** A field that no column takes. */
  static final int DROPPED = -1;

  /** A field without a name, as a separator at the end of each line makes. It must be empty. */
  static final int UNNAMED = -2;

  private static final int LINES_SEARCHED = 20;
  private static final int LISTED = 20;
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]+");

  private final List<String> names;
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();
  private final boolean strict;

  /** For files that leave out a generated partition key; null unless the last column is one. */
  private final @Nullable Header withoutKey;

  /** Unless {@code strict}, a file may have fewer or more fields than there are columns. */
  public Header(List<Column> columns, boolean strict) {
    this.strict = strict;
    names = Columns.names(columns);
    int last = columns.size() - 1;
    withoutKey =
        columns.get(last).generateExpression() == null
            ? null
            : new Header(columns.subList(0, last), strict);
    for (int i = 0; i < names.size(); i++) {
      exact.put(names.get(i).toLowerCase(Locale.ROOT), i);
      loose.merge(fold(names.get(i)), i, (first, second) -> DROPPED);
    }
  }

  public int[] byPosition() {
    return IntStream.range(0, names.size()).toArray();
  }

  /**
   * Reads the header and returns each field's column.
   *
   * @param ahead the start of the same file, at the same line
   */
  public int[] read(RecordReader file, RecordReader ahead, Consumer<String> notices)
      throws IOException {
    if (!nextWithText(file)) {
      return byPosition();
    }
    file.checkQuotes();
    boolean namesKey =
        Arrays.stream(match(file.fields().texts())).anyMatch(column -> column == names.size() - 1);
    return (withoutKey == null || namesKey ? this : withoutKey).layout(file, ahead, notices);
  }

  private int[] layout(RecordReader file, RecordReader ahead, Consumer<String> notices)
      throws IOException {
    List<String> given = file.fields().texts();
    int[] columns = match(given);
    long matched = count(columns);
    if (matched < names.size()) {
      refuseLaterHeader(file, ahead, matched);
    }
    int width = columns.length;
    while (width > names.size() && columns[width - 1] == UNNAMED) {
      width--;
    }
    boolean inPlace = IntStream.range(0, width).allMatch(i -> columns[i] < 0 || columns[i] == i);
    if (inPlace
        && (width == names.size() || (matched == 0 && !strict && separatorHint(file).isEmpty()))) {
      if (matched < names.size()) {
        notices.accept(
            "The header "
                + file.show()
                + " does not name the columns "
                + IntStream.range(0, names.size())
                    .filter(i -> i >= columns.length || columns[i] != i)
                    .limit(LISTED)
                    .mapToObj(names::get)
                    .toList()
                + ", so the fields are taken by position."
                + (matched == 0 ? " If that line is a row, give -h false." : ""));
      }
      return matched == 0 && width != names.size()
          ? byPosition()
          : IntStream.range(0, columns.length).map(i -> i < names.size() ? i : UNNAMED).toArray();
    }
    checkComplete(file, given, columns);
    return columns;
  }

  /** Refuses a file that starts with the columns' names although the user gave no header flag. */
  public void refuseUnexpectedHeader(RecordReader ahead) throws IOException {
    if (withoutKey != null) {
      withoutKey.refuseUnexpectedHeader(ahead);
      return;
    }
    try {
      if (!nextWithText(ahead) || count(match(ahead.fields().texts())) < names.size()) {
        return;
      }
    } catch (BadInputException cutShort) {
      return;
    }
    throw ahead.bad(
        ahead.show()
            + " looks like a header. Give -h true to match the columns by it, or -h false to load it as a row.");
  }

  /** Names a separator that would give this record more fields than it has. */
  static String separatorHint(RecordReader record) {
    String line = String.join("", record.fields().texts());
    if (line.length() > 3 && line.chars().filter(c -> c == 0).count() > line.length() / 3) {
      return " The file looks like UTF-16: give -c UTF-16LE or -c UTF-16BE.";
    }
    String best = "";
    long most = record.fields().count - 1L;
    for (char candidate : ";\t|,\u0001".toCharArray()) {
      long count = line.chars().filter(c -> c == candidate).count();
      if (count > most && candidate != record.dialect().delimiter()[0]) {
        most = count;
        best = candidate == '\t' ? "\\t" : candidate == 1 ? "\\u0001" : String.valueOf(candidate);
      }
    }
    return best.isEmpty() ? "" : " The separator seems to be another: give -fd '" + best + "'.";
  }

  private void checkComplete(RecordReader file, List<String> given, int[] columns) {
    List<String> missing = new ArrayList<>(names);
    List<String> unknown = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] == DROPPED) {
        unknown.add(given.get(i).replaceAll("\\p{Cc}", "?"));
      } else if (columns[i] >= 0 && !missing.remove(names.get(columns[i]))) {
        throw file.bad(
            "the header names column " + names.get(columns[i]) + " twice. Rename or remove one.");
      }
    }
    if (missing.size() == names.size()) {
      String hint = separatorHint(file);
      throw file.bad(
          "the header "
              + file.show()
              + " names none of the columns "
              + names
              + "."
              + (hint.isEmpty()
                  ? " If a title stands above the header, pass over it with --skip-lines."
                  : hint));
    }
    if (strict && !(missing.isEmpty() && unknown.isEmpty())) {
      throw file.bad(
          "the header does not match the table."
              + (missing.isEmpty() ? "" : " The file lacks " + missing + ".")
              + (unknown.isEmpty()
                  ? ""
                  : " The table has no "
                      + unknown.subList(0, Math.min(LISTED, unknown.size()))
                      + ".")
              + " Rename them, or give -ss false to load NULL for what is missing and drop the rest.");
    }
  }

  private void refuseLaterHeader(RecordReader file, RecordReader ahead, long matched)
      throws IOException {
    long line = 0;
    try {
      for (int i = 0; line == 0 && i < LINES_SEARCHED && ahead.next(); i++) {
        long found = count(match(ahead.fields().texts()));
        line =
            ahead.line() > file.line() && found > matched && 2 * found > names.size()
                ? ahead.line()
                : 0;
      }
    } catch (BadInputException cutShort) {
      return;
    }
    if (line > 0) {
      throw file.bad(
          "%s is not the header, which seems to be on line %s. Pass over the title above it with --skip-lines %s."
              .formatted(file.show(), line, line - 1));
    }
  }

  private int[] match(List<String> given) {
    return given.stream()
        .mapToInt(
            name ->
                name.isBlank()
                    ? UNNAMED
                    : exact.getOrDefault(
                        name.strip().toLowerCase(Locale.ROOT),
                        loose.getOrDefault(fold(name), DROPPED)))
        .toArray();
  }

  private static long count(int[] columns) {
    return Arrays.stream(columns).filter(column -> column >= 0).distinct().count();
  }

  private static boolean nextWithText(RecordReader file) throws IOException {
    while (file.next()) {
      if (!file.fields().isBlank()) {
        return true;
      }
    }
    return false;
  }

  /** "Body Mass (g)" is body_mass_g. */
  private static String fold(String name) {
    return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }
}
