package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ALTER TABLE, and statements that are passed on to MaxCompute. */
class StatementsTest extends SparkFixture {
  @Test
  void altersColumnsCommentsAndProperties() {
    emulator.behaviour().schemaEvolution(true);
    spark.sql("USE mc.demo");
    spark.sql(
        "CREATE TABLE k (id BIGINT, a STRING, b STRING) TBLPROPERTIES ('primary-key' = 'id')");

    spark.sql("ALTER TABLE k DROP COLUMNS IF EXISTS (a, absent)");
    spark.sql("ALTER TABLE k RENAME COLUMN b TO c");
    spark.sql("ALTER TABLE k ALTER COLUMN c COMMENT 'was b'");
    spark.sql("COMMENT ON TABLE k IS 'keyed'");
    spark.sql(
        "ALTER TABLE k SET TBLPROPERTIES ('lifecycle' = '5', 'acid.data.retain.hours' = '48')");

    assertThat(spark.table("k").columns()).containsExactly("id", "c");
    assertThat(sql("SHOW CREATE TABLE k").get(0))
        .contains(
            "COMMENT 'was b'",
            "COMMENT 'keyed'",
            "'lifecycle' = '5'",
            "'acid.data.retain.hours' = '48'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SET TBLPROPERTIES ('lifecycle' = '5', 'primary-key' = 'id') | fixed when
      SET TBLPROPERTIES ('access-key-secret' = 's')               | option of the connector
      UNSET TBLPROPERTIES ('lifecycle')                           | removes no lifecycle
      ADD COLUMNS (a INT, b INT FIRST)                            | Leave the position out
      ALTER COLUMN v FIRST                                        | run_sql
      REPLACE COLUMNS (id BIGINT, v STRING)                       | needs a column
      """)
  void refusesAWholeStatementForOneChange(String change, String message) {
    assertFailure(() -> spark.sql("ALTER TABLE mc.demo.t " + change))
        .contains("Cannot alter demo.t", message);
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void theProcedureRunsOnceAndNotUnderExplain() {
    assumeTrue(isSpark4());
    String call = "CALL mc.sys.run_sql('INSERT INTO t VALUES (1, \"a\")')";
    spark.sql("EXPLAIN " + call).collect();

    Dataset<Row> result = spark.sql(call);
    result.count();

    assertThat(lines(result)).containsExactly(emulator.sqlRuns().get(0).instanceId());
    assertThat(storedIds("t")).containsExactly(1L);
    assertFailure(() -> spark.sql("CALL mc.sys.other()")).contains("mc.sys.run_sql");
  }

  @Test
  void cancellingTheJobGroupStopsTheStatement() throws Exception {
    try (Gate running = new Gate()) {
      emulator.faults().on(Operation.SUBMIT_SQL).inject(Fault.hold(running).whileSqlRuns());
      CompletableFuture<Void> job =
          inBackground(() -> MaxComputeSql.run(spark, "DROP TABLE t", emulator.options()));
      await(
          "there is a job to cancel",
          () ->
              spark.sparkContext().statusTracker().getActiveJobIds().length > 0
                  && !emulator.requests(Operation.GET_INSTANCE).isEmpty());

      cancelJobs();

      assertFailure(job::join).contains("was stopped");
    }
    assertThat(emulator.tables()).contains("t");
  }
}
