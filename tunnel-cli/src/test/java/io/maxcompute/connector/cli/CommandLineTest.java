package io.maxcompute.connector.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CommandLineTest extends CommandTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
      uplod a t                                  => Did you mean 'upload'?
      upload a                                   => Expected 'tunnel upload
      upload a t -h yes                          => Cannot use 'yes' for -h
      upload a t -ow 1                           => Cannot use '1' for -ow
      upload a t -ow=sure                        => Cannot use 'sure' for -ow
      upload a t -s maybe                        => true, false, only
      upload a t -t 0                            => from 1 to
      upload a t -bs 1.5                         => whole number
      upload a t -limit 1                        => does not apply to upload
      upload a t -fd                             => needs a value
      upload a t -fd , --delimiter ;             => given twice
      upload a t -fd ab -rd b                    => holds the record delimiter
      upload a t -ni a,b                         => holds a delimiter
      upload a t -c klingon                      => expected an encoding
      upload a t -dfp qqqqqq                     => -dfp
      upload a t -o retry.timout=1s              => Did you mean 'retry.timeout'?
      upload a t --config nowhere                => Cannot read the config file
      upload nothing t                           => There is no file or folder
      upload t a                                 => There is no file or folder
      upload a t -u demo -p wrong                => 'access-key-secret' with -p
      upload a missing                           => demo.missing
      download t out -limit 0                    => at least 1
      download t out --compress gzip             => 'tunnel unload'
      download t - -t 2                          => several files
      download p/ds=x out                        => no partition matches
      download instance://a/b/c out              => instance://<id>
      unload out                                 => Give either a table
      unload t a                                 => not a folder
      unload t out --max-file-size 4MiB          => at least 5MiB
      unload t out --max-file-size 9000000       => with a unit
      unload t out --compress zip                => GZIP_STREAM_BEST
      unload t out --format text --quote '       => quoted CSV only
      unload t out --file-prefix ../x            => without a folder
      resume ../..                               => no session
      show everything                            => history, log or bad
      purge soon                                 => number of days
      """)
  void mistakeIsRefusedWithItsCause(String line, String message) throws IOException {
    write("a", "1,a\n");
    assertThat(fails(line)).contains(message);
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void flagsTakeEverySpellingOnEitherSideOfTheArguments() throws IOException {
    write("@a", "id\tv\n1\t-1\n");
    succeeds("U -field-delimiter=\\t --header true @a demo.t -ni '-1' -cp=false");
    assertThat(rows("t")).containsExactly("[1, null]");
    assertThat(emulator.requests(Operation.WRITE_BLOCK).get(0).headers())
        .doesNotContainKey("content-encoding");
    assertThat(succeeds("download t - -cf TRUE -fd |").out()).isEqualTo("1,\n");
  }

  @Test
  void misspeltTableIsNotOfferedAResume() throws IOException {
    write("a", "1,a\n");
    assertThat(fails("upload a tt")).contains("NoSuchTable").doesNotContain("tunnel resume");
  }

  @Test
  void helpGoesToStandardOutput() {
    assertThat(succeeds("").out())
        .contains("upload, u", "unload", "purge, p")
        .isEqualTo(succeeds("h").out());
    assertThat(succeeds("help d").out())
        .contains("--columns-name")
        .doesNotContain("--overwrite")
        .isEqualTo(succeeds("download --help").out());
  }

  @Test
  void configFileGivesTheAccountAndDefaultsAndHistoryKeepsNoSecret() throws IOException {
    environment.keySet().retainAll(Set.of("HOME"));
    write(
        "odps_config.ini",
        "project_name=demo\naccess_id=demo\naccess_key=demo-secret\nend_point="
            + emulator.endpoint()
            + "\nfield-delimiter=|\noverwrite=true\nrecord-delimiter=\\\\r\\\\n\nsession-dir=kept\nset.odps.some.token=demo-secret\n");
    write("a", "1|a\n");
    denyOnce(Operation.WRITE_BLOCK);
    fails("--config=odps_config.ini upload a t");
    succeeds("resume -sd kept");
    succeeds("upload a t --config odps_config.ini -u demo -p demo-secret");
    assertThat(
            succeeds("download t - --config odps_config.ini -fd ; -o access-key-secret=demo-secret")
                .out())
        .isEqualTo("1;a\r\n");
    assertThat(succeeds("show history --config odps_config.ini").err()).hasLineCount(3);
    assertThat(fails("upload a t --acess-key demo-secret")).doesNotContain("demo-secret");
    assertHoldsNone("kept", "demo-secret");
  }

  @Test
  void temporaryKeyIsUsedButNotKept() throws IOException {
    emulator.accounts().addTemporary("STS.id", "sts-secret", "sts-ticket");
    write("a", "1,a\n");
    denyOnce(Operation.WRITE_BLOCK);
    String key = " -u STS.id -p sts-secret --sts-token sts-ticket";
    assertThat(fails("upload a t -sd kept" + key)).doesNotContain("sts-secret", "sts-ticket");
    succeeds("resume -sd kept" + key);
    assertThat(rows("t")).containsExactly("[1, a]");
    assertHoldsNone("kept", "STS.id", "sts-secret", "sts-ticket");
  }

  @Test
  void tildeIsTheHomeFolder() throws IOException {
    write("a", "1,a\n");
    workingDirectory = Files.createDirectory(home.resolve("elsewhere"));
    succeeds("upload ~/a t");
    succeeds("download t ~/b");
    assertThat(read("b")).isEqualTo("1,a\n");
  }

  @Test
  void progressLinesAreThoseThatScriptsKnow() throws IOException {
    write("a", "1,a\n".repeat(1200));
    assertThat(succeeds("upload a t -time true").err())
        .containsSubsequence(
            "Upload session: ",
            "Start upload:",
            "to split records",
            "strict schema mode: true",
            "Total bytes:4800",
            "scan block complete, block id: 1",
            "upload block complete, block id: 1, local time ",
            "\nOK\n");
    assertThat(succeeds("download t b -time true").err())
        .containsSubsequence(
            "new session: ",
            "total lines: 1,200",
            "file [0]",
            "downloading 1,200 records into ",
            "network time ",
            "total: ",
            "\ndownload OK\n");
  }

  @Test
  void emptyDelimiterIsForDownloadsOnly() throws IOException {
    write("a", "1,a\n");
    assertThat(fails("upload a t -fd", "")).contains("it is empty");
    succeeds("upload a t");
    Result joined = succeeds("download t - -fd", "");
    assertThat(joined.out()).isEqualTo("1a\n");
    assertThat(joined.err()).contains("cannot be uploaded again");
  }

  @Test
  void configuredReadTimeoutEndsASilentRequest() throws IOException {
    write("ini", "network_read_timeout=1\n");
    on(Operation.GET_TABLE).inject(Fault.stall());
    assertThat(fails("download t - --config ini" + IMPATIENT)).contains("silent for 1000 ms");
  }

  @Test
  void schemaSettingMakesTheFirstNameASchema() throws IOException {
    emulator.createProjectWithSchemas("lake", "sales");
    emulator.sql("CREATE TABLE lake.sales.t (id BIGINT, v STRING)");
    write("ini", "project_name=lake\nset.odps.namespace.schema=true\n");
    write("a", "1,a\n");
    succeeds("upload a sales.t --config ini");
    assertThat(rows("lake.sales.t")).containsExactly("[1, a]");
  }

  @Test
  void scriptsWrittenForOdpscmdRun() throws IOException {
    emulator.sql("CREATE TABLE d (id BIGINT, t DATETIME) PARTITIONED BY (ds STRING)");
    environment.put("ACCESS_KEY_ID", "demo");
    environment.put("ACCESS_KEY_SECRET", environment.remove("ALIBABA_CLOUD_ACCESS_KEY_SECRET"));
    write("my file", "1;2024-01-31 13:05:00\n");
    succeeds(
        "-K --project=demo -e",
        "tunnel upload 'my file' d/ds=\"x\" -fd \";\" -acp true; download d partition(ds='x') to old;");
    assertThat(read("old")).isEqualTo("1,20240131130500\n");
    write(
        "script",
        "-- it's a comment\nupload d partition (ds='x')\n  from old;\ntunnel download d -;\n");
    assertThat(succeeds("-u demo -p demo-secret -f script").out())
        .isEqualTo("1,2024-01-31 13:05:00\n".repeat(2));
    assertThat(fails("-K -e", "tunnel upload old t; select 1;"))
        .contains("Unknown command 'select'")
        .doesNotContain("Upload session");
  }

  @Test
  void quotaIsNamedOnEveryPath() throws IOException {
    write("a", "1,a\n");
    succeeds("upload a t -qn etl");
    succeeds("download t - -qn etl");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD, Operation.CREATE_DOWNLOAD))
        .hasSize(2)
        .allMatch(request -> "etl".equals(request.params().get("quotaName")));
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(
            "upload a t",
            Operation.GET_TABLE,
            Fault.response(404, "<html>Not here</html>"),
            "404",
            "Check 'endpoint'"),
        Arguments.of(
            "upload a t" + IMPATIENT,
            Operation.CREATE_UPLOAD,
            Fault.response(502, ""),
            "502",
            "proxy"),
        Arguments.of(
            "upload a t", Operation.WRITE_BLOCK, DENIED.afterRequestBytes(1), "403", "grant"),
        Arguments.of(
            "download t out",
            Operation.GET_TABLE,
            Fault.error(403, "RequestTimeTooSkewed"),
            "403",
            "clock"),
        Arguments.of(
            "download t out",
            Operation.CREATE_DOWNLOAD,
            Fault.error(405, "MethodNotAllowed"),
            "405",
            "'query'"),
        Arguments.of(
            "download t out",
            Operation.CREATE_DOWNLOAD,
            Fault.error(404, "NoSuchPartition"),
            "404",
            "SHOW PARTITIONS"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void refusalKeepsItsCauseAndIsNotRetried(
      String line, Operation operation, Fault fault, String status, String advice)
      throws IOException {
    write("a", "1,a\n");
    Rule rule = on(operation).inject(fault);
    String message = fails(line);
    assertThat(message)
        .contains("Cannot ", "demo.t", "127.0.0.1:" + emulator.port(), status, advice);
    assertThat(message.toLowerCase(Locale.ROOT).contains("request id"))
        .as(message)
        .isEqualTo(!fault.toString().startsWith("response"));
    assertThat(rule.hits()).isOne();
  }

  private void assertHoldsNone(String folder, String... secrets) throws IOException {
    try (Stream<Path> files = Files.walk(home.resolve(folder))) {
      assertThat(files.filter(Files::isRegularFile))
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain(secrets));
    }
  }
}
