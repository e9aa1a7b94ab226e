package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files count as data, and what happens when there is none. */
class FolderTest extends CommandTest {
  @BeforeEach
  void fillTables() {
    emulator.sql(DELTA_TABLE + "; CREATE TABLE one (v STRING)");
    emulator.insert("t", List.of(row(1, "old")));
    emulator.insert("k", List.of(row(1, "old")));
    emulator.insert("p", "ds=a", List.of(row(1, "old")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"upload out t -ow true", "upload out t", "upsert out k"})
  void otherSubfolderWithDataIsRefusedByName(String line) throws IOException {
    write("out/top", "5,e\n");
    write("out/backup/part-0", "2,b\n");
    write("out/ds=b/old/part-0", "3,c\n");
    assertThat(fails(line)).contains("[backup, ds=b/old]", "Upload each");
    assertUntouched();
  }

  @Test
  void hiddenFilesAreNamedAndNotLoaded() throws IOException {
    write("out/part-0", "data\n");
    write("out/_SUCCESS", "{}\n");
    write("out/._SUCCESS.crc", "crc\n");
    write("out/_temporary/0/part-1", "unfinished\n");
    write("out/logs/.keep", "");
    assertThat(succeeds("upload out one").err())
        .contains("1 .crc file", "[_SUCCESS", "_temporary", "logs/.keep");
    assertThat(rows("one")).containsExactly("[data]");
  }

  @Test
  void hiddenFileIsLoadedWhenItIsAskedForByName() throws IOException {
    write("out/_a_0_1.csv", "a\n");
    write("out/_b", "b\n");
    succeeds("upload out one --file-prefix _a");
    succeeds("upload out/_b one");
    assertThat(rows("one")).containsExactly("[a]", "[b]");
  }

  @Test
  void filesThatTheFlagsLeaveOutAreNamed() throws IOException {
    write("out/a.csv", "a\n");
    write("out/b.CSV", "b\n");
    write("out/notes/c.txt", "c\n");
    assertThat(succeeds("upload out one --file-extension csv").err())
        .contains("b.CSV", "notes/c.txt");
    assertThat(rows("one")).containsExactly("[a]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"upload out t -ow true --allow-empty", "upload out t", "upsert out k"})
  void folderWithoutADataFileIsRefused(String line) throws IOException {
    write("out/_SUCCESS", "");
    assertThat(fails(line)).contains("no data file", "_SUCCESS");
    assertUntouched();
  }

  @Test
  void linksAreFollowedAndBrokenOnesRefused() throws IOException {
    write("out/a", "a\n");
    Files.createSymbolicLink(home.resolve("out/b"), write("elsewhere/b", "b\n"));
    Path folder = Files.createSymbolicLink(home.resolve("out/more"), home.resolve("elsewhere"));
    assertThat(fails("upload out one")).contains("[more]");
    Files.delete(folder);
    Path broken = Files.createSymbolicLink(home.resolve("out/c"), home.resolve("gone"));
    assertThat(fails("upload out one")).contains("out/c", "broken link");
    Files.delete(broken);
    Path loop = Files.createSymbolicLink(home.resolve("out/again"), home.resolve("out"));
    assertThat(fails("upload out one")).contains("again");
    Files.delete(loop);
    Files.createSymbolicLink(home.resolve("latest"), home.resolve("out"));
    succeeds("upload latest one");
    assertThat(rows("one")).containsExactly("[a]", "[b]");
  }

  @Test
  void pipeInAFolderIsRefused() throws Exception {
    write("out/a", "2,b\n");
    assertThat(new ProcessBuilder("mkfifo", home + "/out/pipe").start().waitFor()).isZero();
    assertThat(fails("upload out t -ow true")).contains("out/pipe", "not a regular file");
    assertUntouched();
  }

  @Test
  void patternThatTheShellLeftAloneIsExplained() throws IOException {
    write("out/a.csv", "2,b\n");
    assertThat(fails("upload out/*.csv t -ow true")).contains("--file-extension");
    assertUntouched();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "out t",
        "out/_SUCCESS t",
        "out/_SUCCESS t -s false",
        "out/_SUCCESS t -s only",
        "out/_SUCCESS t -o sink.mode=staged -s false",
        "out/_SUCCESS p/ds=a",
        "out/_SUCCESS p/ds=new -acp true",
        "out/_SUCCESS k",
        "- t",
        "blank t",
        "packed t",
        "header t -h true",
        "header t --skip-lines 5"
      })
  void inputWithoutARecordReplacesNothing(String arguments) throws IOException {
    write("out/_SUCCESS", "");
    write("out/part-0", "");
    write("blank", "\n\r\n");
    write("packed", gzip(new byte[0]));
    write("header", "id,v\n");
    assertThat(fails("upload " + arguments + " -ow true")).contains("no record", "--allow-empty");
    assertUntouched();
    assertThat(emulator.partitions("p")).containsExactly("ds=a");
    assertThat(emulator.tables()).containsExactly("k", "one", "p", "t");
  }

  @Test
  void emptyInputIsAppendedAndOverwritesOnlyOnRequest() throws IOException {
    write("out/part-0", "");
    succeeds("upload out t");
    succeeds("upsert out k");
    succeeds("upload out p -ow true");
    assertUntouched();
    succeeds("upload out p/ds=a -ow true --allow-empty true");
    assertThat(emulator.count("p")).isZero();
  }

  @Test
  void forcedResumeChecksTheFolderAgain() throws IOException {
    write("out/part-0", "2,b\n");
    failsAt(Operation.WRITE_BLOCK, "upload out t -ow true");
    write("out/part-0", "");
    assertThat(fails("resume --force")).contains("no record");
    write("out/old/part-0", "2,b\n");
    assertThat(fails("resume --force")).contains("[old]");
    assertUntouched();
  }

  @Test
  void markerThatComesLaterDoesNotStopAResume() throws IOException {
    write("out/part-0", "2,b\n");
    failsAt(Operation.WRITE_BLOCK, "upload out t");
    write("out/_SUCCESS", "{}");
    succeeds("resume");
    assertThat(rows("t")).containsExactly("[1, old]", "[2, b]");
  }

  private static void assertUntouched() {
    assertThat(rows("t")).containsExactly("[1, old]");
    assertThat(rows("k")).containsExactly("[1, old]");
    assertThat(rows("p")).containsExactly("[1, old, a]");
  }
}
