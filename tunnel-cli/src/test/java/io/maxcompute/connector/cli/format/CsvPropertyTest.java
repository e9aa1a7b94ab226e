package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Our reader and our printer against Commons CSV, on seeded random tables and dialects. */
class CsvPropertyTest {
  private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|", "\u0001", "，", "|~");
  private static final List<String> PIECES =
      List.of(
          "",
          "a",
          "word",
          "12.5",
          " ",
          ",",
          ";",
          "\t",
          "|",
          "~",
          "，",
          "\"",
          "'",
          "\"\"",
          "\n",
          "\r\n",
          "\r",
          "\\",
          "東😀",
          "long text of over eight bytes");

  /** A random table, and a dialect in the terms of both libraries. */
  private record Case(List<List<String>> rows, CSVFormat theirs, Dialect ours) {
    static Case of(Random random) {
      String delimiter = pick(random, DELIMITERS);
      String lineEnd = pick(random, List.of("\n", "\r\n", "\r"));
      char quote = pick(random, List.of('"', '\''));
      boolean backslash = random.nextInt(4) == 0;
      int width = random.nextInt(2, random.nextInt(8) == 0 ? 80 : 6);
      List<List<String>> rows =
          Stream.generate(
                  () ->
                      Stream.generate(() -> value(random, backslash ? "" + quote : ""))
                          .limit(width)
                          .toList())
              .limit(random.nextInt(1, 6000 / width))
              .toList();
      CSVFormat theirs =
          CSVFormat.RFC4180
              .builder()
              .setDelimiter(delimiter)
              .setRecordSeparator(lineEnd)
              .setQuote(quote)
              .setEscape(backslash ? Character.valueOf('\\') : null)
              .setQuoteMode(backslash || random.nextBoolean() ? QuoteMode.ALL : QuoteMode.MINIMAL)
              .get();
      boolean named = lineEnd.equals("\r") || random.nextBoolean();
      return new Case(
          rows,
          theirs,
          new Dialect(
              Dialect.Style.QUOTES,
              delimiter.getBytes(UTF_8),
              (named ? lineEnd : "\n").getBytes(UTF_8),
              !named,
              (byte) quote,
              (byte) (backslash ? '\\' : quote),
              new byte[0]));
    }

    /**
     * Commons CSV takes an escape outside quotes too, so {@code forcer} puts such values in quotes.
     */
    private static String value(Random random, String forcer) {
      String value =
          Stream.generate(() -> pick(random, random.nextBoolean() ? PIECES.subList(0, 4) : PIECES))
              .limit(random.nextInt(4))
              .collect(Collectors.joining());
      return value.contains("\\") ? value + forcer : value;
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("csv.seeds", 100));
  }

  /** One reader cuts blocks at random sizes as an upload does, and others read each block. */
  @ParameterizedTest
  @MethodSource("seeds")
  void blocksOfWhatItWritesGiveItsRecords(int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    Case table = Case.of(random);
    StringBuilder written = new StringBuilder();
    CSVFormat format = table.theirs();
    Dialect dialect = table.ours();
    try (CSVPrinter printer = new CSVPrinter(written, format)) {
      printer.printRecords(table.rows());
    }
    if (random.nextBoolean()) {
      written.setLength(
          written.length()
              - (dialect.anyLineEnd() && !written.toString().endsWith("\r\n")
                  ? 1
                  : format.getRecordSeparator().length()));
    }
    byte[] text = written.toString().getBytes(UTF_8);
    RecordReader cutter = new RecordReader(new ByteArrayInputStream(text), dialect, "text", 1);
    List<List<String>> records = new ArrayList<>();
    int blockBytes = 1 << random.nextInt(5, 17);
    for (boolean more = true; more; ) {
      int start = (int) cutter.offset();
      long end = start + random.nextLong(1, blockBytes);
      long firstLine = cutter.nextLine();
      while (more && cutter.offset() < end) {
        more = cutter.skip();
      }
      cutter.lookAhead(fields -> random.nextBoolean() ? null : Following.DATA);
      RecordReader block =
          new RecordReader(
              new ByteArrayInputStream(text, start, (int) cutter.offset() - start),
              dialect,
              "block",
              firstLine);
      while (block.next()) {
        block.checkQuotes();
        records.add(block.fields().texts());
      }
      assertThat(block.nextLine()).isEqualTo(cutter.nextLine());
    }
    assertThat(records).isEqualTo(table.rows());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void itReadsWhatWePrint(int seed) throws IOException {
    Case table = Case.of(new Random(seed * 7919L));
    try (CSVParser parser = CSVParser.parse(print(table), table.theirs())) {
      assertThat(parser.stream().map(CSVRecord::toList).toList()).isEqualTo(table.rows());
    }
  }

  private static String print(Case table) {
    FieldEscaper escaper = new FieldEscaper(table.ours());
    TextBuffer out = new TextBuffer();
    for (List<String> row : table.rows()) {
      for (int i = 0; i < row.size(); i++) {
        int start = out.size;
        boolean last = i == row.size() - 1;
        out.add(row.get(i));
        assertThat(escaper.protect(out, start, i == 0, last)).isNull();
        out.add(last ? table.ours().terminator() : table.ours().delimiter());
      }
    }
    return new String(out.bytes, 0, out.size, UTF_8);
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
