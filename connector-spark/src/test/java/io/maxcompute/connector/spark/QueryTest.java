package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.spark.runtime.DriverClient;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest extends SparkFixture {
  private Dataset<Row> query(String sql) {
    return reader().option("query", sql).load();
  }

  @Test
  void runsAQueryOnceAndReadsAllOfItInParallel() {
    insert("t", "", 1, 12_000);
    try (CapturedLog log = new CapturedLog()) {
      Dataset<Row> result =
          reader()
              .option("query", "SELECT id, v FROM t")
              .option("scan.split-size", "100KB")
              .option("sql.odps.sql.allow.fullscan", "true")
              .load();

      assertThat(ids(result)).isEqualTo(sequence(1, 12_000));
      assertThat(result.count()).isEqualTo(12_000);
      assertThat(result.rdd().getNumPartitions()).isGreaterThan(1);
      assertThat(emulator.sqlRuns()).hasSize(1);
      assertThat(emulator.sqlRuns().get(0).settings())
          .containsEntry("odps.sql.allow.fullscan", "true");
      assertThat(log.text())
          .contains(emulator.sqlRuns().get(0).instanceId(), "Logview")
          .doesNotContain("token");
    }
  }

  @Test
  void readsAViewThroughSqlWithOnlyItsUsedColumns() {
    insert("t", "", 1, 3);
    emulator.sql("CREATE VIEW w AS SELECT id, v, CAST(id AS INT) AS small FROM t WHERE id > 1");
    try (CapturedLog log = new CapturedLog()) {
      assertThat(sql("SELECT small FROM mc.demo.w ORDER BY small")).containsExactly("2", "3");
      assertThat(log.text()).contains("Running SQL to read demo.w");
    }
    assertThat(emulator.sqlRuns())
        .singleElement()
        .satisfies(
            run -> {
              assertThat(run.sql()).startsWith("SELECT `small` FROM");
              assertThat(run.settings()).containsEntry("odps.sql.type.system.odps2", "true");
            });
    assertThat(reader().load("w").count()).isEqualTo(2);
    assertFailure(() -> append(reader().load("w")).save("w")).contains("cannot write a view");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')",
        "EXTERNAL TABLE d (id BIGINT, v STRING) PARTITIONED BY (ds STRING) STORED AS PARQUET LOCATION 'oss://bucket/d'"
      })
  void putsPartitionFiltersIntoTheSqlOfATableThatTunnelCannotDownload(String definition) {
    emulator.sql("CREATE " + definition);
    insert("d", "ds=a", 1, 1);
    insert("d", "ds=b", 2, 2);

    assertThat(sql("SELECT ds, id FROM mc.demo.d WHERE ds > 'a'")).containsExactly("b,2");
    assertThat(emulator.sqlRuns().get(0).sql()).contains("`ds` = 'b'").doesNotContain("'a'", "`v`");
  }

  @Test
  void refusesAnythingButAQuery() {
    assertFailure(() -> query("DROP TABLE t")).contains("SELECT");
    assertFailure(() -> query("SELECT 1; DROP TABLE t")).contains("Cannot");
    assertThat(emulator.sqlRuns()).isEmpty();
    assertFailure(() -> query("SELECT absent FROM t")).contains("absent", "instance");
  }

  @Test
  void failsUnderDataProtectionInsteadOfTruncating() {
    emulator.protect("demo");

    assertFailure(() -> query("SELECT * FROM t")).containsIgnoringCase("data protection");
  }

  @Test
  void cancellingTheJobGroupStopsTheInstance() throws Exception {
    try (Gate running = new Gate()) {
      emulator.faults().on(Operation.SUBMIT_SQL).inject(Fault.hold(running).whileSqlRuns());
      CompletableFuture<Void> job = inBackground(() -> query("SELECT * FROM t"));
      await(
          "there is a job to cancel",
          () -> spark.sparkContext().statusTracker().getActiveJobIds().length > 0);

      cancelJobs();

      assertFailure(job::join).contains("cancelled");
      assertThat(emulator.requests(Operation.STOP_INSTANCE)).hasSize(1);
    }
  }

  @Test
  void aLongQueryLeavesNoJobRunning() throws Exception {
    try (Gate running = new Gate()) {
      emulator.faults().on(Operation.SUBMIT_SQL).inject(Fault.hold(running).whileSqlRuns());
      CompletableFuture<Void> job =
          inBackground(() -> assertThat(lines(query("SELECT 7 AS n"))).containsExactly("7"));
      await(
          "the wait is a job",
          () -> spark.sparkContext().statusTracker().getActiveJobIds().length > 0);
      running.release();
      job.join();
    }
    await(
        "that job ends", () -> spark.sparkContext().statusTracker().getActiveJobIds().length == 0);
  }

  @Test
  void theJobThatShowsAWaitEndsWithoutAWarning() throws Exception {
    SparkStatusTracker status = spark.sparkContext().statusTracker();
    BooleanSupplier runs =
        () ->
            Stream.of(status.getExecutorInfos())
                .anyMatch(executor -> executor.numRunningTasks() > 0);
    try (CapturedLog log = new CapturedLog()) {
      new DriverClient(Settings.builder().add(emulator.options()).build())
          .cancellablyAtOnce(() -> catchThrowable(() -> await("the idle task runs", runs)));
      await("the idle task ends", () -> !runs.getAsBoolean());
      assertThat(log.text()).doesNotContain("TaskKilled");
    }
  }
}
