package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the snippets of docs/spark.md, in their order, and the README's. */
class ManualTest extends StreamFixture {
  @Test
  void everySnippetRuns(@TempDir Path classes) throws Exception {
    String page = Files.readString(Path.of("../../docs/spark.md"));
    spark = spark.newSession();
    SparkSession.setActiveSession(spark);
    Properties settings = new Properties();
    settings.load(new StringReader(blocks(page, "properties")));
    settings.forEach((key, value) -> spark.conf().set((String) key, (String) value));
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));
    assertThat(spark.conf().getAll().mkString(" "))
        .as("every endpoint is the emulator's")
        .doesNotContain("aliyun");

    Arrays.stream(blocks(page, "sql").split(";"))
        .filter(statement -> !statement.isBlank())
        .forEach(spark::sql);
    assertThat(stored("latest")).containsExactly("2,25.00");
    assertThat(sql("SELECT * FROM first_day")).containsExactly("1,9.50,20260101");

    emulator.insert("customers", List.of(row(2, "Bo")));
    emulator.clock().advance(Duration.ofHours(1));
    runJava(blocks(page, "java"), classes);
    assertThat(stored("sales")).contains("1,9.50,20260103");
    assertThat(stored("customers")).containsExactly("1,Ada");
    assertThat(stored("archive")).containsExactly("1,9.50,20260101", "2,25.00,20260102");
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
