package io.maxcompute.connector.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A table with more partitions than the service gives sessions in five minutes. */
class ManyPartitionsTest extends FlinkTest {
  private static final long FIRST = 100;
  private static final long LAST = 309;

  @BeforeEach
  void fill() {
    range(FIRST, LAST).forEach(day -> emulator.insert("p", "ds=" + day, rows(day, day)));
    emulator.addPartitions("p", List.of("ds=099", "ds=310"));
  }

  @Test
  void aSmallTableIsReadBySqlAndThePlanSaysSo() {
    TableEnvironment tables = sql();
    String select = "SELECT ds, id FROM p";
    assertThat(tables.explainSql(select, ExplainDetail.JSON_EXECUTION_PLAN))
        .contains("demo.p over SQL, which is billed for up to", "scan.max-billed-size=0");
    assertThat(tables.explainSql(select + " WHERE ds < '200'", ExplainDetail.JSON_EXECUTION_PLAN))
        .doesNotContain("billed");
    assertThat(emulator.sqlRuns()).isEmpty();

    assertThat(query(tables, select))
        .containsExactlyInAnyOrderElementsOf(
            range(FIRST, LAST).stream().map(day -> day + ", " + day).toList());
    assertThat(emulator.sqlRuns()).hasSize(1);
    assertThat(downloaded("p")).isEmpty();
  }

  @Test
  void minAndMaxOfTheKeyStopAtTheFirstPartitionWithRows() {
    TableEnvironment tables = sql();
    assertThat(query(tables, "SELECT MAX(ds), MIN(ds) FROM p WHERE ds <> '100'"))
        .containsExactly("309, 101");
    assertThat(downloaded("p")).containsExactly("ds=310", "ds=309", "ds=099", "ds=101");
    assertThat(emulator.sqlRuns()).isEmpty();
    assertThat(query(tables, "SELECT MAX(ds), MAX(id) FROM p WHERE ds < '103' AND id <> 102"))
        .containsExactly("101, 101");
  }

  @Test
  void aLookupInSqlModeGetsItsPartitionKeys() {
    emulator.insert("t", rows(101, 101));
    assertThat(
            query(
                sql(),
                """
        SELECT p.ds FROM (SELECT id, PROCTIME() AS seen FROM t) AS e
        JOIN p /*+ OPTIONS('scan.mode' = 'sql', 'lookup.cache' = 'FULL') */
          FOR SYSTEM_TIME AS OF e.seen ON e.id = p.id"""))
        .containsExactly("101");
    assertThat(downloaded("p")).isEmpty();
  }

  @Test
  void sessionsOpenAsTheyAreNeededAndASavepointKeepsTheRest() {
    Seen seen = new Seen();
    Gate reading = new Gate();
    emulator
        .faults()
        .on(Operation.READ)
        .when(read -> read.partition().equals("ds=120"))
        .inject(Fault.hold(reading));
    StreamExecutionEnvironment first = checkpointed(1);
    seen.read(first, source("p", "scan.mode", "tunnel"));
    Job job = start(first);
    reading.awaitArrival();
    seen.await(range(FIRST, 119));
    String savepoint = job.stopWithSavepoint(directory);
    assertThat(downloaded("p")).hasSizeLessThan(40);

    reading.release();
    emulator.clock().advance(Duration.ofMinutes(5));
    StreamExecutionEnvironment second = restored(3, savepoint);
    seen.read(second, source("p", "scan.mode", "tunnel"));
    start(second).awaitEnd();
    assertThat(seen.ids()).isEqualTo(range(FIRST, LAST));
    assertThat(emulator.sqlRuns()).isEmpty();
  }
}
