package io.maxcompute.connector.cli.format;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds the line, and the separator, under which a file names the table's columns. */
final class HeaderSearch {
  private static final int LINES_SEARCHED = 50;

  /**
   * A line as one dialect reads it.
   *
   * @param named how many of the table's columns it names
   * @param filled how many of its fields hold text
   */
  record Line(Dialect dialect, long number, String shown, int named, int fields, int filled) {}

  private final Head head;
  private final Header header;
  private final FileRules rules;

  HeaderSearch(Head head, Header header, FileRules rules) {
    this.head = head;
    this.header = header;
    this.rules = rules;
  }

  /**
   * The first line that names the most columns. Empty if none does so better than the first line
   * with text in the first dialect, which is then the header whatever its names.
   */
  Optional<Line> find(List<Dialect> dialects, long linesAbove) throws IOException {
    RecordReader lines = head.after(linesAbove, dialects.get(0));
    Line best = null;
    int most = -1;
    for (int i = 0; i < LINES_SEARCHED && lines.offset() < head.bytes().length; i++) {
      int start = (int) lines.offset();
      long number = lines.nextLine();
      lines.skipLine();
      for (Dialect dialect : dialects) {
        if (dialect != dialects.get(0)
            && !holds(start, (int) lines.offset(), dialect.delimiter()[0])) {
          continue;
        }
        Line line = read(dialect, start, number);
        if (line.named() > most && isHeader(line)) {
          best = line;
          most = line.named();
        } else if (most < 0 && line.filled() > 0) {
          most = line.named();
        }
        if (most >= header.requiredCount()) {
          return Optional.ofNullable(best);
        }
      }
    }
    return Optional.ofNullable(best);
  }

  /** Refuses to pass over lines that could be records, or that --skip-lines has not covered. */
  void checkTitles(Line found, long linesAbove) throws IOException {
    RecordReader lines = head.after(linesAbove, found.dialect());
    while (lines.nextLine() < found.number()) {
      Line line = read(found.dialect(), (int) lines.offset(), lines.nextLine());
      lines.skipLine();
      boolean title =
          2 * line.filled() <= found.fields()
              || (rules.strict() && line.fields() != found.fields());
      if (line.filled() > 0 && (!title || rules.skipLines() >= 0)) {
        throw new BadInputException(
            "%s, line %s: %s is not the header, which seems to be on line %s. If the lines above that are no data, pass over them with --skip-lines %s."
                .formatted(
                    head.name(), line.number(), line.shown(), found.number(), found.number() - 1));
      }
    }
  }

  private boolean holds(int from, int to, byte value) {
    long repeated = ByteSearch.repeat(value);
    return ByteSearch.find(head.bytes(), from, to, repeated, repeated, repeated) < to;
  }

  /** A header names most of the table's columns, or names several and has no other text. */
  private boolean isHeader(Line line) {
    return 2 * line.named() > header.requiredCount()
        || (line.named() > 1 && line.named() == line.filled());
  }

  /** Each line is read by itself, since a title may hold a quote that never closes. */
  private Line read(Dialect dialect, int start, long number) throws IOException {
    byte[] bytes = head.bytes();
    RecordReader reader =
        new RecordReader(
            new ByteArrayInputStream(bytes, start, bytes.length - start),
            dialect,
            head.name(),
            number);
    try {
      reader.next();
    } catch (BadInputException openQuote) {
      return new Line(dialect, number, "a line with an open quote", 0, 1, 1);
    }
    List<String> texts = reader.fields().texts();
    return new Line(
        dialect,
        number,
        reader.show(),
        header.countNamed(texts),
        texts.size(),
        (int) texts.stream().filter(text -> !text.isBlank()).count());
  }
}
