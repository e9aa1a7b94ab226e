package io.maxcompute.connector.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** History that the first release wrote is listed, shown and resumed. */
class ReleasedHistoryTest extends CommandTest {
  private static final Path FIXTURES = Path.of("src/test/resources/history/0.1.0");

  /** The names that the service and the command choose at random. Each kind has a fixed length. */
  private static final Pattern RANDOM_NAME =
      Pattern.compile("\\d{14}[0-9a-f]{18}|tmp_staged_p_[0-9a-f]{20}");

  /** A path in a binary file: its length in two bytes, then its text. */
  private static final Pattern STORED_PATH = Pattern.compile("(?s)\0(.)" + ReleasedRun.FOLDER);

  private static final List<String> PLAIN_ROWS =
      List.of("[1, a]", "[3, c]", "[4, d]", "[5, e]", "[6, f]");
  private static final List<String> KEYED_ROWS =
      List.of("[1, a, x]", "[2, b, y]", "[3, c, x]", "[4, d, y]", "[5, e, x]", "[6, f, z]");

  @Test
  void uploadSendsOnlyItsMissingBlock() throws IOException {
    restore(ReleasedRun.DIRECT);
    assertThat(succeeds("show history -sd history").err())
        .endsWith("\tfailed\t'upload plain t -t 1 -bs 8B -dbr true -s false'\n");
    assertThat(succeeds("show log -sd history").out()).contains("upload block failed, block id: 3");

    assertThat(resume()).contains("uploaded 5 records, and discarded 1");

    assertThat(rows("t")).isEqualTo(PLAIN_ROWS);
    assertThat(blocksWritten()).hasSize(1);
    assertThat(succeeds("show bad -sd history").out()).isEqualTo("x,b\n");
  }

  @Test
  void commitInDoubtIsNotRepeated() throws IOException {
    restore(ReleasedRun.DIRECT_IN_DOUBT);

    assertThat(resume()).contains("commit is confirmed");

    assertThat(rows("t")).isEqualTo(PLAIN_ROWS);
    assertThat(blocksWritten()).isEmpty();
  }

  @Test
  void stagedOverwriteSendsOnlyItsMissingBlock() throws IOException {
    restore(ReleasedRun.STAGED);

    resume();

    assertThat(rows("p")).isEqualTo(KEYED_ROWS);
    assertThat(blocksWritten()).hasSize(1);
    assertThat(emulator.tables()).containsExactly("k", "p", "source", "t");
  }

  @Test
  void insertInDoubtIsNotRepeated() throws IOException {
    restore(ReleasedRun.STAGED_IN_DOUBT);

    assertThat(resume()).contains("commit is confirmed");

    assertThat(rows("p")).hasSize(7).containsAll(KEYED_ROWS).contains("[9, old, x]");
    assertThat(emulator.tables()).containsExactly("k", "p", "source", "t");
  }

  @Test
  void uploadByPartitionCommitsTheSessionsOfBothRuns() throws IOException {
    restore(ReleasedRun.PER_PARTITION);

    resume();

    assertThat(rows("p")).hasSize(7).containsAll(KEYED_ROWS).contains("[9, old, x]");
    assertThat(emulator.requests(Operation.WRITE_BLOCK))
        .extracting(Request::partition)
        .containsExactlyInAnyOrder("ds=x", "ds=z");
  }

  @Test
  void upsertIsSentAgain() throws IOException {
    restore(ReleasedRun.UPSERT);

    assertThat(resume()).contains("upserted 5 records, and discarded 1");

    assertThat(rows("k")).hasSize(6).containsAll(PLAIN_ROWS).contains("[9, old]");
  }

  @Test
  void downloadReadsOnlyItsMissingRows() throws IOException {
    restore(ReleasedRun.DOWNLOAD);

    resume();

    assertThat(list("out")).containsExactly("out_0.csv", "out_1.csv");
    assertThat(read("out/out_0.csv") + read("out/out_1.csv"))
        .isEqualTo("id,v\n1,a\n2,b\nid,v\n3,c\n4,d\n");
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).isEmpty();
    assertThat(emulator.requests(Operation.READ))
        .allMatch(read -> read.params().get("rowrange").startsWith("(2,"));
  }

  private String resume() {
    return succeeds("resume -sd history --endpoint " + emulator.endpoint()).err();
  }

  /**
   * Repeats the recorded command to give the emulator its sessions. Then puts the release's files
   * in place of those of that run, changed only to name these sessions and this folder.
   */
  private void restore(ReleasedRun run) throws IOException {
    run.prepare(emulator, home);
    fails(run.command());
    emulator.faults().clear();
    emulator.clearRequests();
    Path repeated = Files.move(home.resolve("history"), home.resolve("repeated"));
    Path fixture = FIXTURES.resolve(run.fixture());
    List<String> recordedNames = randomNames(fixture);
    List<String> names = randomNames(repeated);

    for (Path file : files(fixture)) {
      String bytes = Files.readString(file, ISO_8859_1);
      bytes =
          RANDOM_NAME
              .matcher(bytes)
              .replaceAll(
                  name ->
                      recordedNames.contains(name.group())
                          ? names.get(recordedNames.indexOf(name.group()))
                          : name.group());
      write(fixture.relativize(file).toString(), movedHome(bytes).getBytes(ISO_8859_1));
    }
  }

  private String movedHome(String bytes) {
    int growth = home.toString().length() - ReleasedRun.FOLDER.toString().length();
    return STORED_PATH
        .matcher(bytes)
        .replaceAll(
            path ->
                Matcher.quoteReplacement("\0" + (char) (path.group(1).charAt(0) + growth) + home))
        .replace(ReleasedRun.FOLDER.toString(), home.toString());
  }

  /** In the order of their first use. The log is left out, since its lines differ by release. */
  private static List<String> randomNames(Path folder) throws IOException {
    Set<String> names = new LinkedHashSet<>();
    for (Path file : files(folder)) {
      if (!file.endsWith("log.txt")) {
        RANDOM_NAME
            .matcher(Files.readString(file, ISO_8859_1))
            .results()
            .forEach(name -> names.add(name.group()));
      }
    }
    return List.copyOf(names);
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
