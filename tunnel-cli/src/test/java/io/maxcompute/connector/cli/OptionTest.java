package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What is given takes effect or is refused, what is configured is a default, and secrets stay in.
 */
class OptionTest extends CommandTest {
  private static final String CANARY = "Canary4711";

  @BeforeEach
  void prepare() throws IOException {
    emulator.sql(DELTA_TABLE);
    write("a", "1,a\n");
  }

  @ParameterizedTest
  @CsvSource({
    "upload a t -o scan.streams=2, scan.streams",
    "upload a t -o sink.delete-column=v, sink.delete-column",
    "upload a t -o sink.unknown-session=skip, sink.unknown-session",
    "upload a k -o sink.sequence-column=missing, sink.sequence-column",
    "upload a k -o sink.mode=staged, sink.mode",
    "upsert a k -o sink.mode=staged, sink.mode",
    "download t out -o sink.mode=staged, sink.mode",
    "unload t out -o scan.start-partition=ds=a, scan.start-partition",
    "upload a t -mbr 5, -dbr true",
    "upload a t --allow-empty, -ow true",
    "upload a t --file-prefix x, folder",
    "upload - t --file-extension csv, folder",
    "upload a t -cf false --quoted-null true, quoted CSV only",
    "show log -n 3, show history"
  })
  void whatWouldDoNothingIsRefused(String line, String cause) {
    assertThat(fails(line)).contains(cause);
    assertThat(emulator.count("t") + emulator.count("k")).isZero();
  }

  @Test
  void aSequenceColumnOutranksTheOrderOfTheRecords() throws IOException {
    write("changes", "1,b\n1,a\n");

    succeeds("upsert changes k -o sink.sequence-column=v");

    assertThat(emulator.rows("k")).containsExactly(List.of(1L, "b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          threads=4             => download t -                 => 1,a
          compress=GZIP         => download t -                 => 1,a
          csv-format=true       => download t - -fd ;           => 1;a
          csv-format=true       => download t - --format text -fd ; => 1;a
          quote=~               => download t - -cf false       => 1,a
          format=text           => download t - -cf true        => 1,a
          columns-name=id       => download t - -ci 1           => a
          field-delimiter=;     => download t -                 => 1;a
          """)
  void configuredDefaultGivesWayToTheCommand(String entry, String line, String output)
      throws IOException {
    emulator.insert("t", List.of(row(1, "a")));
    write("ini", entry);
    assertThat(succeeds(line + " --config ini").out()).isEqualTo(output + "\n");
  }

  @Test
  void configuredDefaultThatDoesNotApplyIsLeftOut() throws IOException {
    write(
        "ini",
        "max-bad-records=5\nfile-prefix=x\nallow-empty=true\nquery=SELECT 5\ncompress=false\n");
    succeeds("upload a t --config ini -o tunnel.compression=zlib");
    assertThat(emulator.requests(Operation.WRITE_BLOCK).get(0).headers())
        .containsEntry("content-encoding", "deflate");
    succeeds("unload t out --config ini");
    assertThat(read("out/x_0_1.csv")).isEqualTo("1,a\n");
  }

  @Test
  void flagAndOptionThatDisagreeAreRefused() {
    assertThat(fails("upload a t -cp false -o tunnel.compression=zlib"))
        .contains("tunnel.compression", "Keep one");
    assertThat(fails("upload a t --project demo -o project=other"))
        .contains("'project'", "Keep one");
  }

  @Test
  void resumeTakesTheRouteThatItIsGiven() {
    failsAt(Operation.WRITE_BLOCK, "upload a t");
    succeeds("resume -o sink.mode=staged");
    assertThat(emulator.requests(Operation.SUBMIT_SQL))
        .anyMatch(job -> job.sql().contains("INSERT"));
    assertThat(rows("t")).containsExactly("[1, a]");
  }

  @Test
  void resumeKeepsAGuardAgainstFullScans() {
    emulator.insert("p", "ds=a", List.of(row(1, "a")));
    emulator.sql("CREATE VIEW v AS SELECT id FROM p");
    fails("download v out -o sql.odps.sql.allow.fullscan=false");
    fails("resume");
    assertThat(emulator.sqlRuns())
        .hasSize(2)
        .allMatch(run -> "false".equals(run.settings().get("odps.sql.allow.fullscan")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "upload a t -u demo -p @",
        "upload a t -u demo -p@",
        "upload a t --access-key:@",
        "upload a t -u demo --sts-token @ -p x",
        "upload a t -o odps.access.key=@",
        "upload a t -o access_key=@",
        "upload a t -o access-key-secret=@",
        "upload a missing -o sql.odps.oss.access.key=@",
        "upload a missing --endpoint http://user:@@EMULATOR/api",
        "upload a t --config ini",
        "download t out --config ini",
        "-f ini"
      })
  void secretIsInNoOutputOrHistory(String line) throws IOException {
    write("ini", "access_key=%s\naccess_id=demo\nsts_token=%s\n".formatted(CANARY, CANARY));
    Result result =
        tunnel(
            line.replaceFirst("@", CANARY).replace("EMULATOR", "127.0.0.1:" + emulator.port())
                + (line.startsWith("-") ? "" : IMPATIENT));
    assertThat(result.exit()).isOne();
    assertThat(result.out() + result.err()).doesNotContain(CANARY, "sql.odps.access.key");
    try (Stream<Path> files = Files.walk(home)) {
      assertThat(files.filter(Files::isRegularFile).filter(file -> !file.endsWith("ini")))
          .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain(CANARY));
    }
  }
}
