package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the SQL and Java of the Spark pages, in their order, and the README's. it/manual-python runs
 * the Python.
 */
class ManualTest extends StreamFixture {
  @Test
  void everySnippetRuns(@TempDir Path classes) throws Exception {
    String tasks = Files.readString(Path.of("../../docs/spark.md"));
    spark = spark.newSession();
    SparkSession.setActiveSession(spark);
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));

    runSql(tasks);
    runJava(blocks(tasks, "java"), classes);
    assertThat(stored("revenue"))
        .containsExactlyInAnyOrder("1,9.50,20260101", "2,20.00,20260101", "1,5.00,20260102");
    assertThat(stored("customers")).containsExactlyInAnyOrder("1,ADA", "2,Bob", "6,Flo");
    assertThat(storedIds("archive")).isEqualTo(sequence(1, 3));

    runSql(Files.readString(Path.of("../../docs/spark-reference.md")));
    assertThat(stored("latest")).containsExactly("3,5.00");
    assertThat(ids(spark.table("first_day"))).containsExactly(1L, 2L);
    assertThat(storedIds("customers")).containsExactly(101L, 102L, 106L);
  }

  @Test
  void theReadmeSnippetRuns(@TempDir Path classes) throws Exception {
    emulator.sql("CREATE TABLE orders (shop STRING) PARTITIONED BY (ds STRING)");
    emulator.sql(
        "CREATE TABLE orders_per_shop (shop STRING, `count` BIGINT) PARTITIONED BY (ds STRING)");
    emulator.insert("orders", "ds=20260101", List.of(row("north"), row("north")));
    emulator.insert("orders", "ds=20260102", List.of(row("south")));
    spark = spark.newSession();
    SparkSession.setActiveSession(spark);
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));

    runJava(blocks(Files.readString(Path.of("../../README.md")), "java"), classes);

    assertThat(stored("orders_per_shop")).containsExactly("north,2,20260101");
  }

  private static String blocks(String page, String language) {
    return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
        .matcher(page)
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining());
  }

  private void runSql(String page) {
    Arrays.stream(blocks(page, "sql").split(";"))
        .filter(statement -> !statement.isBlank())
        .forEach(this::sql);
  }

  private void runJava(String statements, Path directory) throws Exception {
    Path source =
        Files.writeString(
            directory.resolve("Snippets.java"),
            """
        import org.apache.spark.sql.*;
        import org.apache.spark.sql.streaming.*;
        public class Snippets {
          public static void run(SparkSession spark, String checkpoint) throws Exception { %s }
        }"""
                .formatted(statements));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      loader
          .loadClass("Snippets")
          .getMethod("run", SparkSession.class, String.class)
          .invoke(null, spark, checkpoint.toString());
    }
  }
}
