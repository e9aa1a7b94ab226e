package io.maxcompute.connector.common.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionNamesTest {
  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "'ds='yyyyMMdd, 1", "'region=eu1/ds='yyyy-MM-dd, 1", "'ds='yyyyMMddHH, 24",
        "'ds='yyyyMMdd'/hh='H, 24", "'y='yyyy'/m='MM'/d='dd, 1", "'batch=5'DDD, 1"
      })
  void aYearOfNamesIsOneRangeForEachSeries(String pattern, int series) {
    DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern);
    List<PartitionSpec> year =
        IntStream.range(0, 365 * 24)
            .mapToObj(
                hour ->
                    PartitionSpec.parse(
                        format.format(LocalDateTime.of(2026, 1, 1, 0, 0).plusHours(hour))))
            .toList();

    assertThat(PartitionNames.NONE.plus(year).ranges().values())
        .hasSize(series)
        .allMatch(ranges -> ranges.size() == 1);
  }

  @ParameterizedTest
  @CsvSource({
    "r=us/ds=20260102/hh=05, true",
    "r=eu/ds=20260101/hh=23, true",
    "r=eu/ds=20260102/hh=06, false",
    "r=us/ds=20260103/hh=00, false",
    "r=us/ds=none/hh=00, false"
  })
  void anEarlierDayOrAnotherRegionOfTheSameDayComesLate(String next, boolean late) {
    PartitionNames read =
        PartitionNames.NONE.plus(List.of(PartitionSpec.parse("r=eu/ds=20260102/hh=05")));

    assertThat(read.isAheadOf(PartitionSpec.parse(next))).isEqualTo(late);
  }

  @Property(tries = 300)
  void holdsExactlyWhatWasAdded(
      @ForAll("names") List<String> added, @ForAll("names") List<String> asked) {
    PartitionNames names = PartitionNames.NONE;
    for (String name : added) {
      names = names.plus(List.of(PartitionSpec.parse(name)));
    }

    for (String name : Stream.concat(added.stream(), asked.stream()).toList()) {
      assertThat(names.contains(PartitionSpec.parse(name)))
          .as(name)
          .isEqualTo(added.contains(name));
    }
  }

  /** A savepoint holds these bytes, so the way that a name is split must not drift. */
  @Test
  void storedForm() throws IOException {
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "00000002"
                    + "0010"
                    + HexFormat.of().formatHex("date ds=********".getBytes(UTF_8))
                    + "00000001"
                    + "0000000000000001"
                    + "0000000000000002"
                    + "0003"
                    + HexFormat.of().formatHex("n=*".getBytes(UTF_8))
                    + "00000001"
                    + "0000000000000007"
                    + "0000000000000007");
    PartitionNames names =
        PartitionNames.NONE.plus(
            Stream.of("ds=19700103", "n=7", "ds=19700102").map(PartitionSpec::parse).toList());
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    names.write(new DataOutputStream(bytes));

    assertThat(bytes.toByteArray()).isEqualTo(stored);
    assertThat(PartitionNames.read(new DataInputStream(new ByteArrayInputStream(stored))))
        .isEqualTo(names);
  }

  /** Few enough to collide: neighbours, impossible dates, and numbers that equal a date's. */
  @Provide
  Arbitrary<List<String>> names() {
    return Arbitraries.of(
            "ds=2026022",
            "ds=2026023",
            "ds=2026030",
            "ds=2026-03-0",
            "ds=0002051",
            "ds=",
            "ds=0",
            "ds=x")
        .flatMap(start -> Arbitraries.integers().between(0, 9).map(digit -> start + digit))
        .list()
        .ofMaxSize(60);
  }
}
