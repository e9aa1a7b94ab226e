package io.maxcompute.connector.it.examples;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.remote.Await;
import io.maxcompute.connector.it.remote.Jvms;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each example, submitted with {@code spark-submit} or {@code flink run}. The lines take turns, and
 * all but Spark 4 run on Java 11 if JAVA11_HOME is set.
 */
@Tag("clusters")
class ExamplesIT {
  private final Emulator emulator = Emulator.start();
  private Launcher launcher;
  private Process job;

  @BeforeEach
  void createTables() {
    emulator.sql(
        """
        CREATE TABLE customers (id BIGINT, name STRING, region STRING);
        CREATE TABLE orders (id BIGINT, customer_id BIGINT, amount DECIMAL(12,2), status STRING)
          PARTITIONED BY (ds STRING);
        CREATE TABLE revenue (region STRING, order_count BIGINT, amount DECIMAL(18,2))
          PARTITIONED BY (ds STRING);
        CREATE TABLE enriched_orders (id BIGINT, name STRING, region STRING, amount DECIMAL(12,2))
          PARTITIONED BY (ds STRING)""");
    emulator.insert("customers", List.of(row(1, "Acme", "asia"), row(2, "Globex", "europe")));
    emulator.insert(
        "orders",
        "ds=20260101",
        List.of(row(1, 1, 10, "paid"), row(2, 1, 5, "paid"), row(3, 2, 7, "open")));
    emulator.insert("orders", "ds=20260102", List.of(row(4, 2, -7, "paid"), row(5, 1, 1, "open")));
    emulator.insert("revenue", "ds=20251231", List.of(row("asia", 9, 9)));
    emulator.insert("revenue", "ds=20260101", List.of(row("stale", 9, 9)));
  }

  @AfterEach
  void stop() {
    if (job != null) {
      Jvms.killWithDescendants(job);
    }
    emulator.close();
  }

  @Test
  void nightlyOverwriteReplacesOneDay() throws IOException {
    submit(Engine.SPARK_4, "NightlyOverwrite", "20260101");
    awaitSuccess();

    assertThat(emulator.rows("revenue"))
        .containsExactlyInAnyOrder(
            row("asia", 9L, money(9), "20251231"), row("asia", 2L, money(15), "20260101"));
  }

  @Test
  void backfillReplacesARangeOfDays() throws IOException {
    submit(Engine.SPARK_3_5, "Backfill", "20260101", "20260131");
    awaitSuccess();

    assertThat(emulator.rows("revenue"))
        .containsExactlyInAnyOrder(
            row("asia", 9L, money(9), "20251231"),
            row("asia", 2L, money(15), "20260101"),
            row("europe", 1L, money(-7), "20260102"));
  }

  @Test
  void nightlyMergeAddsUpdatesAndDeletesOrders() throws IOException {
    emulator.sql(
        "CREATE TABLE open_orders (id BIGINT NOT NULL, amount DECIMAL(12,2), since STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("open_orders", List.of(row(4, 7, "old"), row(5, 9, "old")));
    emulator.insert("orders", "ds=20260102", List.of(row(6, 1, 3, "open")));

    submit(Engine.SPARK_4, "NightlyMerge", "20260102");
    awaitSuccess();

    assertThat(emulator.rows("open_orders"))
        .containsExactlyInAnyOrder(row(5L, money(1), "old"), row(6L, money(3), "20260102"));
  }

  @Test
  void customerChangesEndWithTheLatestEventOfEachKey(@TempDir Path folder) throws IOException {
    emulator.sql(
        "CREATE TABLE current_customers (id BIGINT NOT NULL, name STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("current_customers", List.of(row(2, "Globex")));
    Path events = Files.createDirectory(folder.resolve("events"));
    Files.writeString(
        events.resolve("1.json"),
        """
    {"op": "c", "after": {"id": 1, "name": "Acme"}, "source": {"lsn": 1}}
    {"op": "u", "after": {"id": 1, "name": "Acme Ltd"}, "source": {"lsn": 2}}
    {"op": "d", "before": {"id": 2, "name": "Globex"}, "source": {"lsn": 3}}
    """);

    submit(
        Engine.SPARK_3_5, "CustomerChanges", events.toString(), folder.resolve("state").toString());
    awaitSuccess();

    assertThat(emulator.rows("current_customers")).containsExactly(row(1L, "Acme Ltd"));
  }

  @Test
  void revenueReportReplacesOneDay() throws IOException {
    submit(Engine.FLINK_1_20, "RevenueReport", "20260101");
    awaitSuccess();

    assertThat(emulator.rows("revenue"))
        .containsExactlyInAnyOrder(
            row("asia", 9L, money(9), "20251231"), row("asia", 2L, money(15), "20260101"));
  }

  @Test
  void enrichOrdersAppendsEachNewPartitionOnce() throws IOException {
    emulator.addPartitions("orders", List.of("ds=20260102.done"));
    submit(Engine.FLINK_1_20, "EnrichOrders");
    awaitRows("enriched_orders", 2);
    emulator.insert("orders", "ds=20260103", List.of(row(6, 404, 3, "paid")));
    emulator.addPartitions("orders", List.of("ds=20260103.done"));
    awaitRows("enriched_orders", 3);

    assertThat(emulator.rows("enriched_orders"))
        .containsExactlyInAnyOrder(
            row(4L, "Globex", "europe", money(-7), "20260102"),
            row(5L, "Acme", "asia", money(1), "20260102"),
            row(6L, null, null, money(3), "20260103"));
  }

  @Test
  void customerTotalsInsertsUpdatesAndDeletes() throws IOException {
    emulator.addPartitions("orders", List.of("ds=20260101.done"));
    submit(Engine.FLINK_2, "CustomerTotals", "500 ms");
    awaitTotals(Set.of(row(1L, money(15)), row(2L, money(7))));
    emulator.addPartitions("orders", List.of("ds=20260102.done"));
    awaitTotals(Set.of(row(1L, money(16))));

    assertThat(emulator.rows("customer_totals")).containsExactly(row(1L, money(16)));
  }

  private void submit(Engine engine, String example, String... arguments) throws IOException {
    launcher = Drivers.launcher("example-" + example).connectTo(emulator);
    String java11 = System.getenv("JAVA11_HOME");
    if (java11 != null && engine != Engine.SPARK_4) {
      launcher.jdk(Path.of(java11));
    }
    String main =
        "io.maxcompute.connector.examples." + (engine.isSpark() ? "spark." : "flink.") + example;
    List<String> submit =
        new ArrayList<>(
            List.of("--master", "local[2]", "--class", main, engine.examples().toString()));
    submit.addAll(List.of(arguments));
    ProcessBuilder command =
        engine.isSpark()
            ? launcher.sparkSubmit(engine, submit)
            : launcher
                .flinkConfig(Map.of("restart-strategy.type", "none"))
                .flinkRun(engine, main, List.of(arguments));
    job = command.redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
  }

  private void awaitSuccess() throws IOException {
    Await.until("the job to end", () -> !job.isAlive());
    assertThat(job.exitValue()).as(Files.readString(launcher.log())).isZero();
  }

  private void awaitRows(String table, int count) throws IOException {
    Await.until(count + " rows", () -> emulator.count(table) >= count || !job.isAlive());
    assertThat(job.isAlive()).as(Files.readString(launcher.log())).isTrue();
  }

  private void awaitTotals(Set<List<Object>> totals) throws IOException {
    Await.until(
        "the totals " + totals,
        () ->
            !job.isAlive()
                || (emulator.tables().contains("customer_totals")
                    && Set.copyOf(emulator.rows("customer_totals")).equals(totals)));
    assertThat(job.isAlive()).as(Files.readString(launcher.log())).isTrue();
  }

  private static BigDecimal money(long units) {
    return BigDecimal.valueOf(units * 100, 2);
  }
}
