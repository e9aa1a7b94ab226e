package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a job says and leaves when something gets between its upload and its commit. */
class PublishingTest extends StreamFixture {
  private Dataset<Row> rowIn(String ds) {
    return values("id, v, ds", "(9, 'x', '%s')".formatted(ds));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void cancellingTheJobGroupStopsAStagedInsertAndSaysHowFarItGot(boolean queued) throws Exception {
    try (Gate held = new Gate()) {
      emulator
          .faults()
          .on(Operation.SUBMIT_SQL)
          .sql("INSERT")
          .inject(queued ? Fault.hold(held).whileSqlRuns() : Fault.hold(held).afterSqlRan());
      CompletableFuture<Void> job = inBackground(() -> append(rowIn("a")).save("p"));
      held.awaitArrival();
      await(
          "there is a job to cancel",
          () -> spark.sparkContext().statusTracker().getActiveJobIds().length > 0);
      cancelJobs();
      assertFailure(job::join)
          .contains("stopped", queued ? "Nothing was published" : "outcome unknown");
      assertThat(emulator.requests(Operation.STOP_INSTANCE)).hasSize(1);
      held.releaseAndWait();
    }
    assertThat(stored("p")).hasSize(queued ? 0 : 1);
  }

  @Test
  void twoOverwritesDoNotEraseEachOther() {
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);
    emulator.clock().advance(Duration.ofMinutes(1));
    try (Gate emptying = new Gate()) {
      emulator
          .faults()
          .on(Operation.SUBMIT_SQL)
          .sql("INSERT")
          .once()
          .inject(Fault.hold(emptying).afterSqlRan());
      CompletableFuture<Void> first = inBackground(() -> overwrite(rowIn("a")).save("p"));
      emptying.awaitArrival();
      emulator.clock().advance(Duration.ofMinutes(1));
      overwrite(rowIn("b")).save("p");
      emptying.release();
      assertFailure(first::join).contains("ds=b", "ublished");
    }
    assertThat(stored("p")).containsExactly("9,x,b");
  }

  @Test
  void anUpsertWhoseCommitWasNeverTakenIsNoSuccess() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    Rule commit =
        emulator
            .faults()
            .on(Operation.COMMIT_UPSERT)
            .once()
            .inject(Fault.error(500, "InternalServerError"));
    emulator
        .faults()
        .on(Operation.GET_UPSERT)
        .when(request -> commit.hits() > 0)
        .inject(Fault.error(404, "UpsertSessionNotFound"));
    assertFailure(() -> append(range(1, 1, 1)).save("d"))
        .contains("outcome unknown")
        .doesNotContain("Nothing was published");
  }

  @Test
  void aStreamFailsWhenARowThatItReadIsUpdated() throws Exception {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    append(rowIn("a")).save("d");
    emulator.clock().advance(Duration.ofHours(1));
    drain(sink(source().load("d").drop("ds"), "t"));
    spark.sql("INSERT INTO mc.demo.d VALUES (9, 'new', 'a')");
    emulator.clock().advance(Duration.ofSeconds(2));
    assertFailure(() -> drain(sink(source().load("d").drop("ds"), "t")))
        .contains("ds=a", "scan.late-rows");
    assertThat(stored("t")).containsExactly("9,x");
  }

  @Test
  void anOverwriteOfATransactionalTableLeavesNoOldRow() {
    emulator.sql("CREATE TABLE x (id BIGINT, v STRING) TBLPROPERTIES ('transactional'='true')");
    append(range(1, 2, 1)).save("x");
    overwrite(range(3, 3, 1)).save("x");
    emulator.clearRequests();
    assertThat(sql("SELECT * FROM mc.demo.x")).containsExactly("3,v3");
    assertThat(emulator.requests(Operation.SUBMIT_SQL)).isEmpty();
  }
}
