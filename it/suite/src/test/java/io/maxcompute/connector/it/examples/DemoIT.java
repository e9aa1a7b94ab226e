package io.maxcompute.connector.it.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.examples.launcher.Demo;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.LocalEngines;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code examples/demo} runs once it has built. */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DemoIT {
  @TempDir Path folder;

  @Test
  void printsTpchQuery1AndNoLog() throws Exception {
    assertThat(demo(0, "spark-3.5"))
        .contains(
            "Wrote 600,572 rows from 4 tasks", "rows a second", "Check passed: all 600,572 rows")
        // The first row of the query's answer at scale 0.1.
        .containsPattern("A\\| +F\\| *3774200.00\\| *5320753880.69\\|.*\\| +147790\\|")
        .doesNotContain("WARN", "INFO");
  }

  @Test
  void runsAFlinkJobAndChecksIt() throws Exception {
    assertThat(demo(0, "flink-2"))
        .contains("europe", "Check passed")
        .doesNotContain("WARN", "INFO");
  }

  @Test
  void servesTpchToTheTunnelLinesThatItPrints() throws Exception {
    List<Path> jars =
        List.of(
            Engine.built("examples/launcher/target/maxcompute-examples-launcher.jar"),
            Engine.built("examples/launcher/target/lib").resolve("*"),
            Engine.built("target/dist/maxcompute-emulator.jar"));
    Launcher launcher = new Launcher(folder.resolve("run"));
    Process server =
        launcher
            .java(
                List.of(
                    "-Dproject.root=" + Engine.root(),
                    "-cp",
                    Launcher.classPath(jars),
                    Demo.class.getPackageName() + ".Playground"))
            .start();
    try {
      String lines =
          server
              .inputReader()
              .lines()
              .takeWhile(line -> !line.startsWith("Ctrl-C"))
              .filter(line -> line.contains("export ") || line.contains("/tunnel'"))
              .collect(Collectors.joining("\n"));
      assertThat(lines).contains("MAXCOMPUTE_ENDPOINT=http://127.0.0.1:");
      ProcessBuilder shell =
          launcher
              .java(List.of())
              .command("sh", "-ec", lines)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD);
      shell.environment().put("TUNNEL_JAVA_OPTS", "-Duser.home=" + folder);

      assertThat(shell.start().waitFor()).isZero();
      assertThat(Files.readAllLines(launcher.directory().resolve("nation.csv")))
          .hasSize(25)
          .anyMatch(line -> line.startsWith("0,ALGERIA,0,"));
    } finally {
      server.destroy();
    }
  }

  @Test
  void takesACsvFileAsASpreadsheetSavesIt() throws Exception {
    Path file =
        Files.writeString(
            folder.resolve("my [2026] list.csv"),
            "\uFEFF\"Full Name\",Zip,Price (€),Zip\r\n\"Ann, \"\"A\"\"\r\nLee\",007,1.50,2026-01-31\r\n\r\nBob,12,NA,");

    assertThat(demo(0, "spark-4", file.toString()))
        .contains("full_name STRING, zip STRING, price DECIMAL(3,2), zip_4 DATE")
        .contains("Ann, \"A\"\\r\\nLee|007| 1.50|2026-01-31|", "Bob| 12| NULL|      NULL|")
        .contains("Check passed: all 2 rows");
  }

  @Test
  @Tag("clusters")
  void takesSemicolonsPaddingAndEmptyRows() throws Exception {
    Path file =
        Files.writeString(folder.resolve("list.csv"), "id;\"a, b, c\"\n 1;1,5\n;\n  \n2 ; x\n");

    assertThat(demo(0, "spark-3.5", file.toString()))
        .contains(
            "id BIGINT, a_b_c STRING", "|  1|  1,5|", "left out: 2.", "Check passed: all 2 rows");
  }

  @Test
  @Tag("clusters")
  void refusesAParquetRowThatDoesNotFitAndTakesTheOthers() throws Exception {
    Path file = folder.resolve("times");
    LocalEngines.of(Engine.SPARK_3_5)
        .execute(
            Script.of(
                Map.of(),
                "INSERT OVERWRITE DIRECTORY '"
                    + file.toUri()
                    + "' USING parquet SELECT map('k', array(1, NULL)) AS m, make_date(y, 12, 31) AS d FROM VALUES (9999), (10000) AS years(y)"));

    assertThat(demo(1, "spark-3.5", file.toString()))
        .containsPattern("Refused: .*10000-12-31")
        .contains(
            "The table holds 0 rows", "{k -> [1, NULL]}|9999-12-31", "Check passed: all 1 rows");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          Sales report/a,b/1,2 => line 2 has 2 fields, and the header has 1
          Sales report,,/a,b,c/1,2,3 => line 1 looks like a title
          a,b/1,"open/2,x => unclosed quote
          a,b/1,café => nor UTF-8
          """)
  void namesWhatIsWrongWithACsvFile(String lines, String cause) throws Exception {
    Path file = Files.writeString(folder.resolve("bad.csv"), lines.replace('/', '\n'), ISO_8859_1);

    assertThat(demo(1, "spark-3.5", file.toString())).contains(cause).doesNotContain("Exception");
  }

  private static String demo(int status, String... arguments)
      throws IOException, InterruptedException {
    List<Path> jars =
        List.of(
            Engine.built("examples/launcher/target/maxcompute-examples-launcher.jar"),
            Engine.built("target/dist/maxcompute-emulator.jar"));
    Launcher launcher = Drivers.launcher("demo-" + UUID.randomUUID());
    ProcessBuilder command =
        launcher.java(
            List.of(
                "-Dproject.root=" + Engine.root(),
                "-cp",
                Launcher.classPath(jars),
                Demo.class.getName()));
    command.command().addAll(List.of(arguments));
    Process demo = command.redirectErrorStream(true).start();
    String output = new String(demo.getInputStream().readAllBytes(), UTF_8);
    assertThat(demo.waitFor()).as(output).isEqualTo(status);
    Launcher.delete(launcher.directory());
    return output;
  }
}
