package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UnloadTest extends CommandTest {
  @ParameterizedTest
  @ValueSource(strings = {"NONE", "GZIP_FAST", "GZIP_STREAM_FAST"})
  void filesStayUnderTheLimitEndOnARowAndHaveTheHeader(String compression) throws IOException {
    Random random = new Random(1);
    List<List<Object>> rows = new ArrayList<>();
    for (int id = 0; id < 900; id++) {
      byte[] noise = new byte[6000];
      random.nextBytes(noise);
      rows.add(row((long) id, Base64.getEncoder().encodeToString(noise)));
    }
    emulator.insert("t", rows);
    succeeds(
        "unload t out -t 1 --max-file-size 5MiB --header --file-prefix part --file-extension dat --compress "
            + compression);

    assertThat(list("out")).containsExactly("part_0_1.dat", "part_0_2.dat");
    assertThat(Files.size(home.resolve("out/part_0_1.dat"))).isBetween(4L << 20, 5L << 20);
    StringBuilder all = new StringBuilder();
    for (String name : list("out")) {
      byte[] bytes = Files.readAllBytes(home.resolve("out").resolve(name));
      String text =
          new String(
              compression.equals("NONE")
                  ? bytes
                  : new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes(),
              UTF_8);
      assertThat(text.startsWith("id,v\n") && text.endsWith("\n")).isTrue();
      all.append(text.substring("id,v\n".length()));
      if (!compression.equals("NONE")) {
        int firstMember =
            new GzipCompressorInputStream(new ByteArrayInputStream(bytes)).readAllBytes().length;
        assertThat(firstMember == text.length())
            .as("one member")
            .isEqualTo(compression.contains("STREAM"));
      }
    }
    assertThat(
            all.toString()
                .equals(
                    rows.stream()
                        .map(row -> row.get(0) + "," + row.get(1) + "\n")
                        .collect(Collectors.joining())))
        .isTrue();
  }

  @Test
  void higherLevelsCompressBetter() throws IOException {
    emulator.generate("t", "", 5000, id -> row(id, "value " + id * id % 977));
    for (String family : List.of("GZIP", "GZIP_STREAM")) {
      List<Long> sizes = new ArrayList<>();
      for (String level : List.of("", "_FAST", "_MORE", "_BEST")) {
        succeeds("unload t " + family + level + " -t 1 --compress " + family + level);
        sizes.add(Files.size(home.resolve(family + level).resolve("unload_0_1.gz")));
      }
      assertThat(sizes.get(0))
          .isEqualTo(sizes.get(1))
          .isGreaterThan(sizes.get(2))
          .isGreaterThan(sizes.get(3));
    }
  }

  @Test
  void orderedResultHasOneWorkerUnlessParallel() throws IOException {
    emulator.generate("t", "", 4, id -> row(id, "v"));
    String query = "SELECT id FROM t ORDER BY id DESC";
    assertThat(succeeds("unload one -t 2 --query", query).lastLine()).isEqualTo("unload OK");
    assertThat(list("one")).containsExactly("unload_0_1.csv");
    assertThat(read("one/unload_0_1.csv")).isEqualTo("3\n2\n1\n0\n");
    succeeds("unload --parallel two -t 2 --query", query);
    assertThat(read("two/unload_0_1.csv")).isEqualTo("3\n2\n");
    assertThat(read("two/unload_1_1.csv")).isEqualTo("1\n0\n");
    assertThat(fails("unload three --query", "DROP TABLE t")).contains("only one SELECT");
  }

  @Test
  void textFormatUsesTabsAndBackslashes() throws IOException {
    emulator.insert(
        "t",
        List.of(row(1, "a\tb\nc\\"), row(2, null), row(3, ""), row(4, "\\N"), row(5, "\"q\"")));
    succeeds("unload t out --format text -t 1");
    assertThat(read("out/unload_0_1.txt"))
        .isEqualTo("1\ta\\tb\\nc\\\\\n2\t\\N\n3\t\n4\t\\\\N\n5\t\"q\"\n");
  }

  @Test
  void csvTakesItsOwnMarks() throws IOException {
    emulator.insert("t", List.of(row(1, "it's;"), row(2, null)));
    succeeds(
        "unload t out -t 1 --delimiter ; --linesep \\r\\n --quote ' --escape \\ --nullmarker nil");
    assertThat(read("out/unload_0_1.csv")).isEqualTo("1;'it\\'s;'\r\n2;nil\r\n");
  }

  @Test
  void partitionsThatTheArgumentLeavesOpenTravelInTheRows() throws IOException {
    emulator.sql("CREATE TABLE q (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    emulator.insert("p", "ds=a", List.of(row(1, "x"), row(2, null)));
    emulator.insert("p", "ds=b", List.of(row(3, "y")));
    succeeds("unload p out --format text --compress GZIP_STREAM");
    succeeds("unload p/ds=b out --file-prefix only");
    assertThat(read("out/only_0_1.csv")).isEqualTo("3,y\n");
    succeeds("upload out q --format text --file-prefix unload -acp true");
    assertThat(rows("q")).isEqualTo(rows("p"));
  }

  @Test
  void emptySourceGivesOneFileAndEarlierFilesAreNeverMixedIn() throws IOException {
    succeeds("unload t out --header");
    assertThat(read("out/unload_0_1.csv")).isEqualTo("id,v\n");
    assertThat(fails("unload t out --compress GZIP")).contains("earlier unload");
  }
}
