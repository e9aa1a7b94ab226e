package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import io.maxcompute.connector.emulator.store.Behaviour;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class RangeReaderTest extends OnEmulator {
  private static final int WIDE_ROWS = 600;

  static Stream<Fault> passingFaults() {
    return Stream.of(
        Fault.drop(),
        Fault.drop().afterRows(0),
        Fault.drop().afterRows(9),
        Fault.drop().afterResponseBytes(21),
        Fault.endResponse().afterRows(4),
        Fault.shortStream(3),
        Fault.corruptResponse(30),
        Fault.emptyOk(),
        Fault.error(503, "ServiceUnavailable"));
  }

  @ParameterizedTest
  @MethodSource("passingFaults")
  void aBrokenReplyIsContinuedAtTheNextRow(Fault fault) {
    EMULATOR.insert("t", Jobs.ids(0, 9));
    for (String format : List.of("arrow", "record")) {
      for (String compression : List.of("none", "lz4")) {
        Rule rule = on(Operation.READ).once().inject(fault);
        assertThat(
                Jobs.read(connect("tunnel.format", format, "tunnel.compression", compression), "t"))
            .isEqualTo(Jobs.ids(0, 9));
        assertThat(rule.hits()).isOne();
      }
    }
  }

  @Test
  void repliesThatStayEmptyFailWithTheCounts() {
    EMULATOR.insert("t", Jobs.ids(0, 9));
    on(Operation.READ).inject(Fault.emptyOk());
    assertThatThrownBy(() -> Jobs.read(connect("retry.timeout", "200ms"), "t"))
        .hasMessageContainingAll("demo.t", "10 rows expected and 0 received");
  }

  @Test
  void anAppendDuringTheReadChangesNothing() {
    EMULATOR.insert("t", Jobs.ids(1, 10));
    on(Operation.READ).once().inject(Fault.shortStream(5));
    on(Operation.READ).nth(2).inject(Fault.run(() -> EMULATOR.insert("t", Jobs.ids(11, 12))));
    assertThat(Jobs.read(connect(), "t")).isEqualTo(Jobs.ids(1, 10));
  }

  @Test
  void anOverwriteDuringTheReadFailsItAndOpensNoNewSession() {
    EMULATOR.insert("t", Jobs.ids(1, 10));
    on(Operation.READ).once().inject(Fault.shortStream(5));
    on(Operation.READ)
        .nth(2)
        .inject(Fault.run(() -> EMULATOR.overwrite("t", "", Jobs.ids(101, 110))));
    assertThatThrownBy(() -> Jobs.read(connect(), "t")).hasMessageContaining("The table changed");
    assertThat(EMULATOR.requests(Operation.CREATE_DOWNLOAD)).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(
      value = Behaviour.Arrow.class,
      mode = EnumSource.Mode.MATCH_ALL,
      names = "REFUSED|IGNORED")
  void aServerWithoutArrowIsReadInRecords(Behaviour.Arrow support) {
    EMULATOR.behaviour().arrow(support);
    Jobs.write(connect(), "t", WriteMode.APPEND, List.of(Jobs.ids(1, 10)));
    assertThat(Jobs.read(connect(), "t")).isEqualTo(Jobs.ids(1, 10));
  }

  @Test
  void aLongRequestIsReopenedAtTheNextRow() {
    EMULATOR.insert("t", Jobs.ids(1, 20_000));
    on(Operation.READ).inject(Fault.delay(Duration.ofMillis(5)));
    MaxCompute service = connect("scan.reopen-interval", "1ms", "tunnel.format", "record");
    assertThat(Jobs.read(service, "t")).isEqualTo(Jobs.ids(1, 20_000));
    assertThat(service.stats().reopens()).isGreaterThan(1);
    assertThat(service.stats().retries()).isZero();
  }

  @Test
  void severalRequestsAreInFlightAndRowsStayInOrder() throws Exception {
    fillWithWideRows();
    try (Gate gate = new Gate()) {
      on(Operation.READ).skip(1).times(3).inject(Fault.hold(gate));
      CompletableFuture<List<Long>> ids =
          CompletableFuture.supplyAsync(() -> readIds(wideReader(), WIDE_ROWS));
      gate.awaitArrivals(3);
      gate.release();
      assertThat(ids.get()).isEqualTo(LongStream.range(0, WIDE_ROWS).boxed().toList());
    }
  }

  @Test
  void faultsInRequestsAheadLoseNoRow() {
    fillWithWideRows();
    on(Operation.READ).nth(2).inject(Fault.drop().afterResponseBytes(700_000));
    on(Operation.READ).nth(3).inject(Fault.shortStream(7));
    on(Operation.READ).nth(4).inject(Fault.error(500, "InternalServerError"));
    assertThat(readIds(wideReader(), WIDE_ROWS))
        .isEqualTo(LongStream.range(0, WIDE_ROWS).boxed().toList());
  }

  @Test
  void withOneSlotTheReadFallsBackToOneRequest() {
    fillWithWideRows();
    EMULATOR.limits().concurrentTransfers(1);
    on(Operation.READ).nth(2).inject(Fault.error(429, "SlotExceeded"));
    MaxCompute service = wideReader();
    assertThat(readIds(service, WIDE_ROWS))
        .isEqualTo(LongStream.range(0, WIDE_ROWS).boxed().toList());
    assertThat(service.stats().throttledMillis()).isPositive();
  }

  @Test
  void silenceEndsInARetry() {
    EMULATOR.insert("t", Jobs.ids(1, 10));
    on(Operation.READ).once().inject(Fault.stall().afterRows(1));
    assertThat(Jobs.read(connect("tunnel.timeout", "1s"), "t")).isEqualTo(Jobs.ids(1, 10));
  }

  @Test
  void anAbandonedOrInterruptedReadLeavesNoSocketOrThread() throws InterruptedException {
    fillWithWideRows();
    assertThat(readIds(wideReader(), WIDE_ROWS / 3)).hasSizeLessThan(WIDE_ROWS);

    EMULATOR.overwrite("t", "", Jobs.ids(1, 10));
    Rule stall = on(Operation.READ).inject(Fault.stall().afterRows(1));
    AtomicReference<Throwable> failure = new AtomicReference<>();
    Thread reader = new Thread(() -> failure.set(catchThrowable(() -> Jobs.read(connect(), "t"))));
    reader.start();
    eventually("the read stalls", () -> stall.hits() > 0);
    reader.interrupt();
    reader.join();
    assertThat(failure.get()).hasMessageContaining("cancelled");
    awaitNothingLeftBehind();
  }

  private static void fillWithWideRows() {
    String text = "x".repeat(32 * 1024);
    EMULATOR.insert("t", LongStream.range(0, WIDE_ROWS).mapToObj(id -> row(id, text)).toList());
  }

  /** Sixteen streams make each slice a few megabytes. */
  private static MaxCompute wideReader() {
    return connect("tunnel.compression", "none", "scan.streams", "16", "tunnel.format", "record");
  }

  private static List<Long> readIds(MaxCompute service, int wanted) {
    Relation table = Jobs.relation(service, "t");
    Projection all = Projection.all(table);
    RowRange planned = (RowRange) Jobs.plan(service, table, all).get(0);
    ReadSplit whole =
        new RowRange(planned.source(), planned.sessionId(), 0, WIDE_ROWS, 32 * 1024, true);
    List<Long> ids = new ArrayList<>();
    Batch batch = new Batch(all.download());
    try (ScanReader reader = new ScanReader(service, all.download())) {
      reader.open(whole);
      while (ids.size() < wanted && reader.next(batch)) {
        IntStream.range(0, batch.rowCount()).forEach(i -> ids.add(batch.column(0).getLong(i)));
      }
    }
    return ids;
  }
}
