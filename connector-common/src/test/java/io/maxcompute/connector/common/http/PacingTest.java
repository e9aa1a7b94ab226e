package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.store.Rate;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The limits here run in real time, with short windows. Each test has a table, and so a gate, of
 * its own.
 */
class PacingTest extends OnEmulator {
  private static List<TablePartition> partitions(MaxCompute service, String table, int count) {
    EMULATOR.sql("CREATE TABLE " + table + " (id BIGINT) PARTITIONED BY (ds STRING)");
    List<String> names = IntStream.range(0, count).mapToObj(i -> "ds=" + i).toList();
    EMULATOR.addPartitions(table, names);
    TableId id = TableId.parse(table, service.settings());
    return names.stream().map(name -> new TablePartition(id, PartitionSpec.parse(name))).toList();
  }

  private static List<Request> answered(Operation operation, int status) {
    return EMULATOR.requests(operation).stream()
        .filter(request -> request.status() == status)
        .toList();
  }

  @Test
  void noCallStarvesWhileOthersSucceed() {
    EMULATOR.limits().rate(Rate.DOWNLOAD_SESSIONS, 2, Duration.ofMillis(150));
    List<TablePartition> partitions = partitions(connect(), "crowded", 48);

    // The last call waits 3.5 seconds. Each has a client of its own, as tasks do.
    Threads.lookUpEach(partitions, each -> connect("retry.timeout", "2s").downloads().open(each));

    assertThat(answered(Operation.CREATE_DOWNLOAD, 200)).hasSize(48);
    assertThat(answered(Operation.CREATE_DOWNLOAD, 429)).isNotEmpty();
  }

  @Test
  void aWaitLogsOneLineWithItsLengthAndTheWayOut() {
    MaxCompute service = connect("retry.timeout", "600ms");
    List<TablePartition> partitions = partitions(service, "logged", 220);
    Threads.lookUpEach(partitions.subList(0, 200), service.downloads()::open);

    try (CapturedLog log = new CapturedLog()) {
      assertThatThrownBy(
              () -> Threads.lookUpEach(partitions.subList(200, 220), service.downloads()::open))
          .hasMessageContainingAll(
              "200 download sessions per table in 5 minutes", "'retry.timeout'", "request id");

      assertThat(log.text().lines().filter(line -> line.contains("Throttled")))
          .singleElement()
          .asString()
          .containsPattern("waiting about (2\\d\\d|300) s")
          .contains("demo.logged", "scan.max-billed-size");
    }
    assertThat(service.stats().throttledMillis()).isPositive();
  }

  @Test
  void anotherTableOrKindOfCallDoesNotQueue() {
    MaxCompute service = connect();
    TablePartition full = partitions(service, "exhausted", 1).get(0);
    TablePartition other = partitions(service, "free", 1).get(0);
    on(Operation.CREATE_DOWNLOAD).table("exhausted").inject(Fault.error(429, "FlowExceeded"));
    assertThatThrownBy(() -> connect("retry.timeout", "300ms").downloads().open(full))
        .isInstanceOf(ServiceException.class);

    service.downloads().open(other);
    service.uploads().open(full, false);

    assertThat(service.stats().throttledMillis()).isZero();
  }

  @Test
  void aCommitThatIsCancelledInTheQueueHasPublishedNothing() {
    EMULATOR.sql("CREATE TABLE queued (id BIGINT, v STRING)");
    on(Operation.COMMIT_UPLOAD).inject(Fault.error(429, "FlowExceeded"));
    BooleanSupplier inQueue =
        () ->
            StackWalker.getInstance()
                .walk(
                    frames -> frames.anyMatch(frame -> frame.getMethodName().equals("awaitTurn")));

    assertThatThrownBy(
            () ->
                Jobs.write(
                    MaxCompute.connect(settings(), inQueue),
                    "queued",
                    WriteMode.APPEND,
                    List.of(Jobs.ids(1, 3))))
        .hasMessageContainingAll("cancelled", "Nothing was published");
  }
}
