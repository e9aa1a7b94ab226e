package io.maxcompute.connector.flink.source;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.List;
import java.util.Locale;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedSourceTest extends FlinkTest {
  private final Seen seen = new Seen();

  @Test
  void rangesThatStartAtTheSameRowStayApartAndSpreadOverReaders() {
    emulator.insert("p", "ds=a", rows(1, 5));
    emulator.insert("p", "ds=b", rows(6, 10));
    Gate reads = new Gate();
    emulator.faults().on(Operation.READ).inject(Fault.hold(reads));
    StreamExecutionEnvironment env = cluster().environment(3);
    seen.read(env, source("p", "scan.split-size", "16B").columns("id"));
    Job job = start(env);

    reads.awaitArrivals(3);
    reads.release();
    job.awaitEnd();

    assertThat(seen.ids()).isEqualTo(range(1, 10));
    assertThat(seen.tasks()).hasSize(3);
    assertThat(emulator.requests(Operation.READ)).hasSize(6);
  }

  @Test
  void aSavepointInMidRangeRestoresAtAnotherParallelism() {
    emulator.insert("t", rows(0, 9));
    // Each reader gets two rows of its range, and then waits in its second request.
    emulator
        .faults()
        .on(Operation.READ)
        .when(read -> read.params().get("rowrange").matches("\\([05],.*"))
        .inject(Fault.shortStream(2));
    emulator
        .faults()
        .on(Operation.READ)
        .when(read -> read.params().get("rowrange").matches("\\([27],.*"))
        .inject(Fault.stall());
    StreamExecutionEnvironment first = checkpointed(2);
    seen.read(first, source("t", "scan.split-size", "40B").columns("id"));
    Job job = start(first);
    seen.await(List.of(0L, 1L, 5L, 6L));
    String savepoint = job.stopWithSavepoint(directory);
    emulator.faults().clear();

    StreamExecutionEnvironment second = restored(3, savepoint);
    seen.read(second, source("t").columns("id"));
    start(second).awaitEnd();

    assertThat(seen.ids()).isEqualTo(range(0, 9));
    assertThat(downloaded("t")).hasSize(1);
  }

  @Test
  void aReaderThatFinishesLongBeforeTheOthersReadsNothingAgain() {
    emulator.insert("t", rows(0, 9));
    Gate slow = new Gate();
    emulator
        .faults()
        .on(Operation.READ)
        .when(read -> read.params().get("rowrange").startsWith("(0,"))
        .inject(Fault.hold(slow));
    StreamExecutionEnvironment env = checkpointed(2);
    seen.read(env, source("t", "scan.split-size", "16B").columns("id"));
    Job job = start(env);
    seen.await(range(2, 9));
    slow.release();
    job.awaitEnd();
    assertThat(seen.ids()).isEqualTo(range(0, 9));
  }

  @Test
  void aFailedReadersRangesAreReadAgainInTheSameSession() {
    emulator.insert("t", rows(0, 9));
    emulator.faults().on(Operation.READ).nth(2).inject(Fault.error(403, "NoPermission"));
    StreamExecutionEnvironment env = batch(1, "restart-strategy.type", "fixed-delay");
    env.fromSource(
            source("t", "scan.split-size", "100B").build(),
            WatermarkStrategy.noWatermarks(),
            "source")
        .sinkTo(sink("p", "partition", "ds=a").build());

    start(env).awaitEnd();

    assertThat(ids("p")).isEqualTo(range(0, 9));
    assertThat(downloaded("t")).hasSize(1);
  }

  @Test
  void batchModeInfersAReaderForEachShareOfTheData() {
    emulator.generate("t", "", 30_000, id -> row(id, "v"));
    emulator.insert("p", "ds=a", rows(1, 1));
    StreamExecutionEnvironment env = adaptiveBatch(8);
    seen.read(env, source("t", "scan.split-size", "100KB").columns("id"));
    env.fromSource(source("p").build(), WatermarkStrategy.noWatermarks(), "tiny")
        .sinkTo(sink("t").rowType(T).build());
    Job job = start(env);
    job.awaitEnd();

    assertThat(job.graph().getVerticesTopologically())
        .filteredOn(vertex -> vertex.getName().startsWith("Source"))
        .extracting(AccessExecutionJobVertex::getParallelism)
        .containsExactlyInAnyOrder(3, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void operatorsThatKeepRowsSeeNoLaterBatch(String objectReuse) {
    emulator.generate("t", "", 60_000, id -> row(id % 2, String.format(Locale.ROOT, "%05d", id)));
    TableEnvironment tables = sql(cluster().environment(1, "pipeline.object-reuse", objectReuse));
    tables.executeSql(
        "CREATE TEMPORARY VIEW small AS SELECT * FROM t /*+ OPTIONS('scan.split-size' = '100KB') */");

    // The smallest values come first, and are compared with all the later ones.
    assertThat(
            query(
                tables,
                "SELECT id, MIN(v) FROM small GROUP BY id UNION ALL (SELECT * FROM small ORDER BY v LIMIT 2)"))
        .containsExactlyInAnyOrder("0, 00000", "1, 00001", "0, 00000", "1, 00001");
  }
}
