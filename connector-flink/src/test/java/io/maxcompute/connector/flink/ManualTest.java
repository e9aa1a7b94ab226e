package io.maxcompute.connector.flink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/** Runs the snippets of docs/flink.md in their order. */
class ManualTest extends FlinkTest {
  @Test
  void everySnippetRuns() throws Exception {
    String page =
        Files.readString(Path.of("../../docs/flink.md"))
            .replaceAll("'endpoint' = '.*',\\s+'project' = 'demo'", options());
    assertThat(page).as("every endpoint is the emulator's").doesNotContain("aliyun");
    List<String> sql = blocks(page, "sql");
    assertThat(sql).hasSize(6);
    String catalog = sql.get(0);

    TableEnvironment batch = session(catalog + sql.get(1) + sql.get(2));
    assertThat(emulator.rows("latest")).containsExactly(row(2L, new BigDecimal("25.00")));
    assertThat(query(batch, "SELECT * FROM days"))
        .containsExactlyInAnyOrder("20260101, 1", "20260102, 1");

    emulator.clock().advance(Duration.ofHours(1));
    int insert = sql.get(3).indexOf("INSERT");
    TableEnvironment streaming = session(catalog + sql.get(3).substring(0, insert));
    Job totals = start(streaming, sql.get(3).substring(insert));
    Cluster.await(
        "the total",
        () -> {
          totals.checkpoint();
          return emulator.rows("totals").equals(List.of(row(7L, new BigDecimal("34.50"))));
        });
    totals.cancel();

    session(catalog + sql.get(3).substring(0, insert) + sql.get(4));
    assertThat(emulator.partitions("sales")).contains("ds=20251231", "ds=20251231.done");
    assertThat(query(session(catalog), sql.get(5))).containsExactly("2, 25.00");

    runJava(String.join("", blocks(page, "java")));
    assertThat(emulator.rows("sales", "ds=20260103"))
        .containsExactly(row(1L, 7L, new BigDecimal("9.50")));
  }

  private static List<String> blocks(String page, String language) {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(page)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /** SET belongs to Flink's SQL client, so here it configures the environment. */
  private TableEnvironment session(String script) {
    List<String> settings = new ArrayList<>();
    Pattern set = Pattern.compile("SET '(.*)' = '(.*)';");
    set.matcher(script)
        .results()
        .forEach(each -> settings.addAll(List.of(each.group(1), each.group(2))));
    TableEnvironment tables = tables(cluster().environment(1, settings.toArray(String[]::new)));
    Pattern.compile(";")
        .splitAsStream(set.matcher(script).replaceAll("").strip())
        .forEach(statement -> run(tables, statement));
    return tables;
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
              public static void run(StreamExecutionEnvironment env, java.util.Map<String, String> options)
                  throws Exception { %s }
            }"""
                .formatted(statements));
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
