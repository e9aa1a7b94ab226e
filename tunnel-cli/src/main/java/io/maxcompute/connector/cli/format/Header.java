package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Decides which column each field of a file belongs to. */
final class Header {
  /** A field that no column takes. */
  static final int DROPPED = -1;

  /** A field without a name, as a separator at the end of each line makes. It must be empty. */
  static final int UNNAMED = -2;

  private static final int LISTED = 20;
  private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]+");

  private final List<String> names;
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();
  private final Set<Integer> fromFolders;
  private final FileRules rules;

  /** All columns but a generated partition key and those that folders give. */
  private final BitSet required = new BitSet();

  Header(List<Column> columns, Set<Integer> fromFolders, FileRules rules) {
    this.fromFolders = fromFolders;
    this.rules = rules;
    names = Columns.names(columns);
    for (int i = 0; i < names.size(); i++) {
      exact.put(names.get(i).toLowerCase(Locale.ROOT), i);
      loose.merge(fold(names.get(i)), i, (first, second) -> DROPPED);
      required.set(i, columns.get(i).generateExpression() == null && !fromFolders.contains(i));
    }
  }

  List<String> names() {
    return names;
  }

  int requiredCount() {
    return required.cardinality();
  }

  /** How many of the columns that a file must have are among these names. */
  int countNamed(List<String> given) {
    return (int)
        Arrays.stream(match(given))
            .filter(column -> column >= 0 && required.get(column))
            .distinct()
            .count();
  }

  int[] byPosition() {
    return IntStream.range(0, names.size()).filter(i -> !fromFolders.contains(i)).toArray();
  }

  /** Returns each field's column, given a reader whose record is the header. */
  int[] read(RecordReader file, Notices notices) {
    file.checkQuotes();
    List<String> given = file.fields().texts();
    int[] columns = match(given);
    BitSet named = new BitSet();
    Arrays.stream(columns).filter(column -> column >= 0).forEach(named::set);
    int[] wanted =
        IntStream.range(0, names.size()).filter(i -> required.get(i) || named.get(i)).toArray();
    if (rules.skipsExtraColumns() || !goesByPosition(file, columns, wanted)) {
      return byName(file, columns, wanted, notices);
    }
    List<String> unnamed =
        Arrays.stream(wanted)
            .filter(i -> !named.get(i))
            .limit(LISTED)
            .mapToObj(names::get)
            .toList();
    if (!unnamed.isEmpty()) {
      notices.add(
          file.name(),
          "The header %s does not name the columns %s, so the fields are taken by position.%s"
              .formatted(
                  file.show(),
                  unnamed,
                  named.isEmpty() ? " If that line is a row, give -h false." : ""));
    }
    return width(columns, wanted) != wanted.length
        ? wanted
        : IntStream.range(0, columns.length)
            .map(i -> i < wanted.length ? wanted[i] : UNNAMED)
            .toArray();
  }

  /** Refuses a first record that names the columns although the user gave no header flag. */
  void refuseUnexpected(RecordReader first) {
    if (requiredCount() > 0 && countNamed(first.fields().texts()) == requiredCount()) {
      throw first.bad(
          first.show()
              + " looks like a header. Give -h true to match the columns by it, or -h false to load it as a row.");
    }
  }

  /** Whether no name is out of place, and the fields are as many as the columns. */
  private boolean goesByPosition(RecordReader file, int[] columns, int[] wanted) {
    int width = width(columns, wanted);
    if (Arrays.stream(columns).anyMatch(column -> column >= 0)) {
      return width == wanted.length
          && IntStream.range(0, width).allMatch(i -> columns[i] < 0 || columns[i] == wanted[i]);
    }
    // A spreadsheet pads a title with as many separators as a header has.
    boolean title =
        width > 2
            && columns[0] == DROPPED
            && Arrays.stream(columns).skip(1).allMatch(column -> column == UNNAMED);
    return !title
        && (width == wanted.length || (!rules.strict() && Hints.forSeparator(file).isEmpty()));
  }

  /** The fields, without unnamed ones beyond the last column. */
  private static int width(int[] columns, int[] wanted) {
    int width = columns.length;
    while (width > wanted.length && columns[width - 1] == UNNAMED) {
      width--;
    }
    return width;
  }

  private int[] byName(RecordReader file, int[] columns, int[] wanted, Notices notices) {
    List<String> missing = new ArrayList<>(Arrays.stream(wanted).mapToObj(names::get).toList());
    List<String> unknown = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] == DROPPED && unknown.size() < LISTED) {
        unknown.add(file.fields().text(i).strip().replaceAll("\\p{Cc}", "?"));
      } else if (columns[i] >= 0 && !missing.remove(names.get(columns[i]))) {
        throw file.bad(
            "the header names column " + names.get(columns[i]) + " twice. Rename or remove one.");
      }
    }
    if (missing.size() == wanted.length) {
      String hint = Hints.forSeparator(file);
      throw file.bad(
          "the header %s names none of the columns %s.%s"
              .formatted(
                  file.show(),
                  missing,
                  hint.isEmpty()
                      ? " If a title stands above the header, pass over it with --skip-lines."
                      : hint));
    }
    boolean surplus = !unknown.isEmpty() && !rules.skipsExtraColumns();
    if (rules.strict() && (surplus || !missing.isEmpty())) {
      throw file.bad(
          "the header does not match the table."
              + (missing.isEmpty() ? "" : " The file lacks " + missing + ".")
              + (surplus ? " The table has no " + unknown + "." : "")
              + (missing.isEmpty()
                  ? " Give --skip-extra-columns true to leave out what it lacks."
                  : " Rename them, or give -ss false to load NULL for what is missing and drop the rest."));
    }
    if (!unknown.isEmpty()) {
      notices.add(file.name(), "left out " + unknown + ", which the table lacks.");
    }
    return Arrays.stream(columns)
        .map(column -> column == UNNAMED && rules.skipsExtraColumns() ? DROPPED : column)
        .toArray();
  }

  /** Each name's column, or {@link #DROPPED} or {@link #UNNAMED}. */
  int[] match(List<String> given) {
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

  /** Drops case and punctuation, so that "Body Mass (g)" matches body_mass_g. */
  private static String fold(String name) {
    return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
  }
}
