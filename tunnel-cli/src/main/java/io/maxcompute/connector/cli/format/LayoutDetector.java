package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.type.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out a file's layout from the user's flags and the file's first lines. */
public final class LayoutDetector {
  /** Excel's line that names the separator. It pads and quotes it when it saves such a file. */
  private static final Pattern SEPARATOR_LINE =
      Pattern.compile("(?i)(\"?)sep=([^\\p{Alnum}\"\r\n])\\1[,;\\h]*(?:[\r\n]|$)");

  private static final String DELIMITERS = ",;\t|";

  private final Head head;
  private final List<Column> columns;
  private final Map<Integer, @Nullable String> folderValues;
  private final FileRules rules;
  private final Notices notices;
  private final Header header;
  private Dialect dialect;
  private long linesAbove;
  private boolean escapeUnknown;

  /**
   * @param columns the table's data columns, then the keys that the argument leaves open
   * @param folderValues by column, the values that the file's folders give
   */
  public LayoutDetector(
      Head head,
      Dialect given,
      List<Column> columns,
      Map<Integer, @Nullable String> folderValues,
      FileRules rules,
      Notices notices)
      throws IOException {
    this.head = head;
    this.columns = columns;
    this.folderValues = folderValues;
    this.rules = rules;
    this.notices = notices;
    header = new Header(columns, folderValues.keySet(), rules);
    dialect = given.forFile(head.bytes());
    linesAbove = Math.max(0, rules.skipLines());
    boolean named = readSeparatorLine();
    if (rules.hasHeader()) {
      findHeader(named || rules.fixesDelimiter());
    }
    escapeUnknown = !rules.fixesEscape() && SparkEscapes.mayApply(head, dialect);
    if (escapeUnknown && SparkEscapes.areShown(head, dialect, linesAbove)) {
      escapeUnknown = false;
      dialect = dialect.withBackslashes();
      notices.add(head.name(), "a backslash escapes its quotes, as Spark writes them.");
    }
    if (!Arrays.equals(dialect.delimiter(), given.delimiter())) {
      byte[] found = dialect.delimiter();
      notices.add(head.name(), "the separator is " + ByteSearch.show(found, 0, found.length) + ".");
    }
  }

  public Dialect dialect() {
    return dialect;
  }

  /** Moves a new reader of the file, in {@link #dialect}, to its first record. */
  public FileLayout read(RecordReader file) throws IOException {
    file.skipLines(linesAbove);
    int[] layout = header.byPosition();
    RecurringHeader recurring = null;
    if (rules.hasHeader() && file.nextWithText()) {
      layout = header.read(file, notices);
      recurring = new RecurringHeader(header, file.fields().texts());
    } else if (!rules.hasHeader() && !rules.deniesHeader()) {
      RecordReader first = ahead();
      if (head.next(first)) {
        header.refuseUnexpected(first);
      }
    }
    return new FileLayout(
        dialect, layout, folderValues, recurring, padding(), numbers(layout), escapeUnknown);
  }

  private RecordReader ahead() throws IOException {
    return head.after(linesAbove, dialect);
  }

  private boolean readSeparatorLine() {
    Matcher line =
        SEPARATOR_LINE.matcher(
            new String(head.bytes(), 0, Math.min(head.bytes().length, 2048), UTF_8));
    boolean endsInLines = new String(dialect.terminator(), UTF_8).matches("[\\r\\n]+");
    // Without a header, the line could be a value of a table's only column.
    if (!line.lookingAt()
        || !endsInLines
        || (!rules.hasHeader() && header.byPosition().length == 1)) {
      return false;
    }
    linesAbove = Math.max(1, linesAbove);
    if (!rules.fixesDelimiter()) {
      dialect = dialect.withDelimiter(line.group(2)).orElse(dialect);
    }
    return true;
  }

  private void findHeader(boolean delimiterIsKnown) throws IOException {
    List<Dialect> dialects = new ArrayList<>(List.of(dialect));
    if (!delimiterIsKnown) {
      DELIMITERS
          .chars()
          .filter(other -> other != dialect.delimiter()[0])
          .forEach(
              other -> dialect.withDelimiter(Character.toString(other)).ifPresent(dialects::add));
    }
    HeaderSearch search = new HeaderSearch(head, header, rules);
    Optional<HeaderSearch.Line> found = search.find(dialects, linesAbove);
    if (found.isEmpty()) {
      return;
    }
    dialect = found.get().dialect();
    long above = found.get().number() - 1;
    if (above > linesAbove) {
      search.checkTitles(found.get(), linesAbove);
      notices.add(
          head.name(),
          "passed over %s above the header."
              .formatted(
                  above == linesAbove + 1
                      ? "line " + above
                      : "lines " + (linesAbove + 1) + " to " + above));
      linesAbove = above;
    }
  }

  private Padding padding() throws IOException {
    if (rules.spaces() != Skip.UNSET) {
      return rules.spaces() == Skip.YES ? Padding.LEADING : Padding.NONE;
    }
    return columns.stream().anyMatch(column -> ValueParser.isText(column.type()))
        ? Padding.find(head, ahead(), rules.hasHeader(), notices)
        : Padding.NONE;
  }

  private @Nullable LocalNumbers numbers(int[] layout) throws IOException {
    if (rules.decimalSeparator() != null) {
      return LocalNumbers.given(rules.decimalSeparator());
    }
    int[] numeric =
        IntStream.range(0, layout.length)
            .filter(i -> layout[i] >= 0 && LocalNumbers.appliesTo(columns.get(layout[i]).type()))
            .toArray();
    Map<Integer, List<String>> values = new HashMap<>();
    RecordReader records = ahead();
    if (numeric.length == 0 || (rules.hasHeader() && !head.next(records))) {
      return null;
    }
    while (head.next(records)) {
      Fields fields = records.fields();
      for (int field : numeric) {
        if (fields.count == layout.length && !fields.spellsNullMarker(field)) {
          values
              .computeIfAbsent(field, unused -> new ArrayList<>())
              .add(LocalNumbers.inAscii(fields.text(field).strip()));
        }
      }
    }
    LocalNumbers numbers = LocalNumbers.shownBy(values);
    if (numbers != null) {
      notices.add(head.name(), numbers.describe());
    }
    return numbers;
  }
}
