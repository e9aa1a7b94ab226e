package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordReaderTest {
  /** Every byte of the records meets the end of the reader's buffer once. */
  @ParameterizedTest
  @CsvSource({"QUOTES, 'a||  \"b\"\"|~|\" ||c|~|d|~|'", "BACKSLASHES, 'a||b\"\\|~\\|||c|~|d|~|'"})
  void recordsDoNotDependOnWhereTheBufferEnds(Dialect.Style style, String text) throws IOException {
    Dialect dialect = Fuzzing.dialect(style, "||", "|~|", '"', "");
    for (int shift = 0; shift <= text.length() + 3; shift++) {
      String filler = "x".repeat(16 * 1024 - shift);
      assertThat(records(filler + "|~|" + text, dialect))
          .containsExactly(List.of(filler), List.of("a", "b\"|~|", "c"), List.of("d"));
    }
  }

  @Test
  void wideRecordsKeepEveryField() throws IOException {
    Dialect dialect = Fuzzing.dialect(Dialect.Style.QUOTES, ",", "", '"', "");
    List<String> fields =
        IntStream.range(0, 9000)
            .mapToObj(i -> i % 3 == 0 ? "" : i % 50 == 1 ? "a,b" : "-" + i % 11)
            .toList();
    String line = String.join(",", fields).replace("a,b", "\"a,b\"") + "\r\n";
    assertThat(records(line.repeat(3), dialect)).containsExactly(fields, fields, fields);
    assertThat(records(",".repeat(100_000), dialect).get(0)).hasSize(Fields.MAX_FIELDS);
  }

  private static List<List<String>> records(String text, Dialect dialect) throws IOException {
    List<List<String>> records = new ArrayList<>();
    RecordReader reader =
        new RecordReader(new ByteArrayInputStream(text.getBytes(UTF_8)), dialect, "text", 1);
    RecordReader skipper =
        new RecordReader(new ByteArrayInputStream(text.getBytes(UTF_8)), dialect, "text", 1);
    while (reader.next()) {
      records.add(reader.fields().texts());
      assertThat(skipper.skip()).isTrue();
      assertThat(skipper.offset()).isEqualTo(reader.offset());
    }
    return records;
  }
}
