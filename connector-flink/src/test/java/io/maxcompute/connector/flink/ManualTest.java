package io.maxcompute.connector.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Runs the snippets of docs/flink.md in their order. */
class ManualTest extends FlinkTest {
  private static final Pattern SET = Pattern.compile("SET '(.*)' = '(.*)'");
  private static final Pattern RESET = Pattern.compile("RESET '(.*)'");

  private final Map<String, String> settings = new HashMap<>();

  /** The statements whose effect lasts for the session. */
  private final List<String> declarations = new ArrayList<>();

  private final List<List<String>> results = new ArrayList<>();
  private @Nullable TableEnvironment session;
  private @Nullable Job stream;
  private String savepoint = "";

  @Test
  void everySnippetRuns() throws Exception {
    emulator.limits().noRateLimits();
    // The reader gives these options through the environment.
    String page =
        Files.readString(Path.of("../../docs/flink.md"))
            .replace("= 'maxcompute'", "= 'maxcompute', " + options())
            .replaceAll("(checkpointing.interval' = ').*'", "$1100 ms'")
            .replace("file:///tmp/", directory.toUri().toString());
    Files.writeString(
        directory.resolve("accounts.json"), blocks(page, "sh").get(1).replaceAll(".*END\n", ""));

    for (String block : blocks(page, "sql")) {
      Pattern.compile(";").splitAsStream(block.strip()).map(String::strip).forEach(this::execute);
    }
    runJava(String.join("", blocks(page, "java")));

    assertThat(results)
        .containsExactly(
            List.of("1, 9.50", "2, 20.00"),
            List.of("3, 5.00"),
            List.of("20260101, 2"),
            List.of("1, Ada, gold", "2, Bo, basic"),
            List.of("1, 15"),
            List.of("1, Ada", "2, Bo"));
    assertThat(ids("large_sales")).containsExactly(2L, 4L);
    assertThat(emulator.rows("revenue"))
        .extracting(Object::toString)
        .containsExactlyInAnyOrder(
            "[1, 9.50, 20260101]", "[2, 20.00, 20260101]", "[1, 5.00, 20260102]");
    assertThat(emulator.partitions("revenue")).contains("ds=20260101.done");
    assertThat(emulator.rows("daily"))
        .extracting(Object::toString)
        .containsExactlyInAnyOrder("[29.50, 20260101]", "[5.00, 20260102]", "[12.00, 20260103]");
    assertThat(emulator.partitions("daily")).contains("ds=20260103.done");
    assertThat(emulator.rows("sales", "ds=20251231")).hasSize(2);
  }

  /** Does what Flink's SQL client does, which alone knows SET, RESET and STOP JOB. */
  private void execute(String statement) {
    Matcher set = SET.matcher(statement);
    Matcher reset = RESET.matcher(statement);
    if (set.matches()) {
      settings.put(set.group(1), set.group(2).replace("<savepoint path>", savepoint));
      session = null;
    } else if (reset.matches()) {
      settings.remove(reset.group(1));
      session = null;
    } else if (statement.startsWith("STOP JOB")) {
      stop(Objects.requireNonNull(stream), statement.endsWith("WITH DRAIN"));
    } else if (statement.startsWith("SELECT")) {
      results.add(query(session(), statement).stream().sorted().toList());
    } else if (statement.startsWith("INSERT") && "false".equals(settings.get("table.dml-sync"))) {
      stream = start(session(), statement);
    } else {
      run(session(), statement);
      if (statement.matches("(?s)(USE|CREATE CATALOG|CREATE TEMPORARY) .*")) {
        declarations.add(statement);
      }
    }
  }

  private void stop(Job job, boolean drain) {
    if (drain) {
      job.drain(directory);
      return;
    }
    Cluster.await(
        "the second day's marker", () -> emulator.partitions("daily").contains("ds=20260102.done"));
    savepoint = job.stopWithSavepoint(directory);
    assertThat(emulator.count("daily")).isEqualTo(2);
  }

  private TableEnvironment session() {
    if (session == null) {
      String[] pairs =
          settings.entrySet().stream()
              .flatMap(each -> Stream.of(each.getKey(), each.getValue()))
              .toArray(String[]::new);
      session = tables(cluster().environment(1, pairs));
      declarations.forEach(session::executeSql);
    }
    return session;
  }

  private static List<String> blocks(String page, String language) {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(page)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private void runJava(String statements) throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("Snippets.java"),
            """
            import io.maxcompute.connector.flink.sink.*;
            import io.maxcompute.connector.flink.source.*;
            import org.apache.flink.api.common.*;
            import org.apache.flink.api.common.eventtime.*;
            import org.apache.flink.streaming.api.environment.*;
            import org.apache.flink.table.data.*;
            public class Snippets {
              public static void run(StreamExecutionEnvironment cluster, java.util.Map<String, String> options)
                  throws Exception { %s }
            }"""
                .formatted(
                    statements.replace(
                        "StreamExecutionEnvironment.getExecutionEnvironment()", "cluster")));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      loader
          .loadClass("Snippets")
          .getMethod("run", StreamExecutionEnvironment.class, Map.class)
          .invoke(null, cluster().environment(1), emulator.options());
    }
  }
}
