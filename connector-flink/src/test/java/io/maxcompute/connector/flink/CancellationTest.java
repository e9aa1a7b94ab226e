package io.maxcompute.connector.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Alone, because it looks at every thread of the JVM. */
@Isolated
class CancellationTest extends FlinkTest {
  @Test
  void cancellingEndsEveryThreadAndRequestAndStopsTheQuery() {
    emulator.insert("t", rows(1, 10));
    emulator.insert("p", "ds=a", rows(1, 10));
    Rule read = emulator.faults().on(Operation.READ).table("t").inject(Fault.stall().afterRows(1));
    Rule write =
        emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.stall().afterRequestBytes(10));
    Gate running = new Gate();
    emulator
        .faults()
        .on(Operation.SUBMIT_SQL)
        .sql("SELECT")
        .inject(Fault.hold(running).whileSqlRuns());
    TableEnvironment tables = sql(batch(1));
    tables.executeSql(
        "CREATE TEMPORARY TABLE q (id BIGINT, v STRING)" + connector("query", "SELECT * FROM t"));
    Job job =
        start(
            tables,
            "EXECUTE STATEMENT SET BEGIN INSERT INTO t SELECT id, v FROM p; INSERT INTO p PARTITION (ds = 'a') SELECT * FROM t;"
                + " INSERT INTO p SELECT id, v, v FROM q; END");
    running.awaitArrival();
    Cluster.await("both transfers to hang", () -> read.hits() > 0 && write.hits() > 0);

    job.cancel();

    Cluster.await(
        "the query to be stopped", () -> !emulator.requests(Operation.STOP_INSTANCE).isEmpty());
    running.release();
    Cluster.await("the sockets to close", () -> emulator.openConnections() == 0);
    Cluster.await(
        "the threads to end",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .noneMatch(
                    name ->
                        name.startsWith("Source Data Fetcher")
                            || (name.startsWith("maxcompute-") && !name.contains("emulator"))));
    assertThat(ids("t")).isEqualTo(range(1, 10));
    assertThat(ids("p")).isEqualTo(range(1, 10));
    Cluster.await("the staging table to go", () -> emulator.tables().size() == 2);
  }
}
