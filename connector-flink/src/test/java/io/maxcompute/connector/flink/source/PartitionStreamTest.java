package io.maxcompute.connector.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

class PartitionStreamTest extends FlinkTest {
  private final Seen seen = new Seen();

  private Job follow(StreamExecutionEnvironment env, String... options) {
    seen.read(env, source("p", options).option("scan.discovery-interval", "50ms"));
    return start(env);
  }

  private void awaitRounds() {
    int before = emulator.requests(Operation.LIST_PARTITIONS).size();
    Cluster.await(
        "discovery", () -> emulator.requests(Operation.LIST_PARTITIONS).size() > before + 2);
  }

  @Test
  void aPartitionIsReadOnceItIsMarkedOrQuietAndLateRowsAreAnError() {
    emulator.addPartitions("p", List.of("ds=b"));
    Job job = follow(checkpointed(2));
    emulator.clock().advance(Duration.ofMinutes(10));
    awaitRounds();
    emulator.insert("p", "ds=b", rows(1, 3));
    awaitRounds();
    assertThat(seen.ids()).isEmpty();

    emulator.addPartitions("p", List.of("ds=b.done"));
    seen.await(range(1, 3));

    emulator.insert("p", "ds=a", rows(4, 5));
    emulator.clock().advance(Duration.ofMinutes(10));
    seen.await(range(1, 5));

    emulator.insert("p", "ds=b", rows(6, 6));
    emulator.clock().advance(Duration.ofMinutes(1));
    assertThat(job.awaitFailure()).contains("ds=b has changed", "had 3 rows", "has 4 now");
  }

  @Test
  void aBacklogIsReadFromTheStartPartitionOnAndNotAgainAfterARestore() {
    range(10, 89).forEach(day -> emulator.insert("p", "ds=" + day, rows(day, day)));
    emulator.clock().advance(Duration.ofMinutes(10));
    Job job = follow(checkpointed(2), "scan.start-partition", "ds=20");
    seen.await(range(20, 89));
    String savepoint = job.stopWithSavepoint(directory);

    emulator.insert("p", "ds=90", rows(90, 90));
    emulator.clock().advance(Duration.ofMinutes(10));
    follow(restored(1, savepoint), "scan.start-partition", "ds=20");
    seen.await(range(20, 90));
  }

  @Test
  void aFilterInSqlAlsoAppliesToPartitionsThatComeLater() {
    emulator.insert("p", "ds=b", rows(1, 1));
    Job job =
        start(
            sql(checkpointed(1, "execution.checkpointing.interval", "200ms")),
            "INSERT INTO t SELECT id, v FROM p /*+ OPTIONS('scan.discovery-interval' = '50ms') */ WHERE ds >= 'b'");
    job.awaitRunning();
    emulator.insert("p", "ds=a", rows(2, 2));
    emulator.insert("p", "ds=c", rows(3, 3));
    emulator.clock().advance(Duration.ofMinutes(10));

    awaitIds("t", List.of(1L, 3L));
    assertThat(downloaded("p")).containsOnly("ds=b", "ds=c");
  }

  @Test
  void aTableWithoutPartitionsCannotBeFollowed() {
    assertThat(failure(() -> source("t", "scan.discovery-interval", "1s").build()))
        .contains("no partition keys");
  }
}
