package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadFaultTest extends SparkFixture {
  @ParameterizedTest
  @ValueSource(strings = {"arrow", "record"})
  void resumesACutDownloadAtTheNextRow(String format) {
    insert("t", "", 0, 9);
    for (Fault cut :
        List.of(
            Fault.drop().afterRows(9),
            Fault.drop().afterRows(0),
            Fault.drop().afterResponseBytes(21),
            Fault.shortStream(4),
            Fault.corruptResponse(30))) {
      Rule rule = emulator.faults().on(Operation.READ).once().inject(cut);
      Dataset<Row> data =
          reader().option("tunnel.format", format).option("tunnel.compression", "none").load("t");

      assertThat(ids(data)).as("%s", cut).isEqualTo(sequence(0, 9));
      assertThat(rule.hits()).isOne();
      assertThat(metric(data, "reopens")).as("%s", cut).isPositive();
    }
  }

  @Test
  void anEmptyBodyIsAnErrorAndNoEmptyTable() {
    insert("t", "", 0, 9);
    emulator.faults().on(Operation.READ).inject(Fault.emptyOk());

    assertFailure(() -> reader().option("retry.timeout", "200ms").load("t").collect())
        .contains("demo.t")
        .containsPattern("10 rows.*expected|expected 10")
        .containsPattern("0 .*received|received 0");
  }

  @Test
  void neverMixesRowsFromBeforeAndAfterAnOverwrite() {
    insert("t", "", 1, 10);
    Runnable replace =
        () ->
            emulator.overwrite(
                "t", "", sequence(101, 110).stream().map(id -> row(id, "new")).toList());
    emulator.faults().on(Operation.READ).once().inject(Fault.drop().afterRows(5));
    emulator.faults().on(Operation.READ).nth(2).inject(Fault.run(replace));

    assertFailure(() -> reader().load("t").collect())
        .contains("TableModified", "The table changed");
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).hasSize(1);
  }

  @Test
  void anAppendDuringTheReadChangesNothing() {
    insert("t", "", 1, 10);
    emulator.faults().on(Operation.READ).once().inject(Fault.run(() -> insert("t", "", 11, 12)));

    assertThat(ids(reader().load("t"))).isEqualTo(sequence(1, 10));
  }

  @Test
  void reopensOnSchedule() {
    emulator.generate("t", "", 100_000, id -> row(id, "v" + id));
    Dataset<Row> data = reader().option("scan.reopen-interval", "1ms").load("t");

    assertThat(ids(data)).isEqualTo(sequence(0, 99_999));
    assertThat(metric(data, "reopens")).isPositive();
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).hasSize(1);
  }

  @Test
  void retriesASilentConnection() {
    insert("t", "", 1, 3);
    Rule stall = emulator.faults().on(Operation.READ).once().inject(Fault.stall().afterRows(1));

    assertThat(ids(reader().option("tunnel.timeout", "1s").load("t"))).isEqualTo(sequence(1, 3));
    assertThat(stall.hits()).isOne();
  }

  @Test
  void cancellingEndsAStalledReadWithoutAnInterrupt() throws Exception {
    insert("t", "", 1, 3);
    Rule stall = emulator.faults().on(Operation.READ).inject(Fault.stall().afterRows(1));
    CompletableFuture<Void> job = inBackground(() -> reader().load("t").collect());
    await("the read stalls", () -> stall.hits() > 0);

    cancelJobs();

    assertFailure(job::join).contains("cancelled");
    await("the socket closes", () -> emulator.openConnections() == 0);
  }

  @Test
  void readersThatSparkAbandonsLeaveNoSocket() throws Exception {
    emulator.generate("t", "", 50_000_000, id -> row(id, "v" + id));
    Dataset<Row> data = reader().load("t").where("id >= 20000");
    for (int i = 0; i < 10; i++) {
      assertThat(ids(data.limit(1))).containsExactly(20_000L);
    }

    await("the sockets close", () -> emulator.openConnections() == 0);
  }

  @Test
  void reportsItsWorkAsMetrics() {
    insert("t", "", 1, 10);
    emulator.faults().on(Operation.READ).once().inject(Fault.error(429, "FlowExceeded"));
    Dataset<Row> data = reader().load("t");
    data.collect();

    assertThat(metric(data, "tunnelRows")).isEqualTo(10);
    assertThat(metric(data, "retries")).isOne();
    assertThat(metric(data, "wireBytes")).isPositive();
    assertThat(metric(data, "throttledMillis")).isPositive();
  }

  private static long metric(Dataset<Row> executed, String name) {
    SparkPlan scan = executed.queryExecution().executedPlan().collectLeaves().head();
    return scan.metrics().apply(name).value();
  }
}
