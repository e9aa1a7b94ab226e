package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Overwrites of a whole partitioned table while another job writes to it. */
class ConcurrentOverwriteTest extends OnEmulator {
  @BeforeEach
  void fillThreePartitions() {
    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 1));
    EMULATOR.insert("p", "ds=b", Jobs.ids(2, 2));
    EMULATOR.insert("p", "ds=c", Jobs.ids(3, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void theSecondOfTwoOverlappingJobsIsRefused(String sinkMode) {
    nextSecond();
    Runnable first = upload(sinkMode, 7, "a");
    Runnable second = upload(sinkMode, 8, "b");

    first.run();

    assertThatThrownBy(second::run)
        .hasMessageContainingAll("another job", "[ds=a]", "Nothing was published");
    assertThat(ids("p")).isEqualTo("7");
  }

  /** The table was filled within this second, and each job leaves a partition's size as it was. */
  @Test
  void twoJobsThatPublishAtOnceKeepEachOthersRowsAndSaySo() throws InterruptedException {
    try (Gate inserts = new Gate();
        Gate submissions = new Gate()) {
      on(Operation.SUBMIT_SQL).sql("INSERT").inject(Fault.hold(inserts).afterSqlRan());
      on(Operation.SUBMIT_SQL).sql("INSERT").inject(Fault.hold(submissions));
      List<CompletableFuture<Void>> jobs =
          List.of(upload("auto", 7, "a"), upload("auto", 8, "b")).stream()
              .map(commit -> CompletableFuture.runAsync(commit, task -> new Thread(task).start()))
              .toList();
      submissions.awaitArrivals(2);
      submissions.release();
      inserts.awaitArrivals(2);
      inserts.release();

      for (CompletableFuture<Void> job : jobs) {
        assertThatThrownBy(job::join)
            .cause()
            .isInstanceOf(PublishedException.class)
            .hasMessageContainingAll("are published", "another job");
      }
    }
    assertThat(ids("p")).isEqualTo("7 8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"b", "new"})
  void aPartitionThatGetsRowsDuringTheInsertIsNotEmptied(String ds) {
    nextSecond();
    on(Operation.SUBMIT_SQL)
        .sql("INSERT")
        .inject(Fault.run(() -> EMULATOR.overwrite("p", "ds=" + ds, Jobs.ids(8, 8))));

    assertThatThrownBy(upload("auto", 7, "a")::run)
        .isInstanceOf(PublishedException.class)
        .hasMessageContaining("[ds=" + ds + "]");
    assertThat(ids("p")).isEqualTo("7 8");
  }

  @Test
  void aJobThatIsOvertakenWhileItsTruncateWaitsSaysSo() {
    nextSecond();
    on(Operation.SUBMIT_SQL)
        .sql("TRUNCATE")
        .once()
        .inject(
            Fault.run(
                () -> {
                  nextSecond();
                  upload("auto", 8, "b").run();
                }));

    assertThatThrownBy(upload("auto", 7, "a")::run)
        .isInstanceOf(PublishedException.class)
        .hasMessageContainingAll("emptied [ds=a]", "Run again");
  }

  @Test
  void aPartitionThatAnotherJobAddedOrEmptiedIsNoConflict() {
    nextSecond();
    Runnable commit = upload("auto", 7, "a");
    EMULATOR.addPartitions("p", List.of("ds=d", "ds=c.done"));
    EMULATOR.overwrite("p", "ds=b", List.of());

    commit.run();

    assertThat(ids("p")).isEqualTo("7");
  }

  /** Runs a job up to its commit, which is returned. */
  private static Runnable upload(String sinkMode, long id, String ds) {
    MaxCompute service = connect("sink.mode", sinkMode);
    WriteSpec spec = Jobs.spec(service, "p", WriteMode.OVERWRITE);
    BatchWrite write = new BatchWrite(service, spec);
    WriteHandle handle = WriteHandle.fromBytes(write.begin(1).toBytes());
    TaskResult result = Jobs.attempt(service, spec, handle, 0, 0, List.of(row(id, "v" + id, ds)));
    return () -> write.commit(handle, List.of(result));
  }
}
