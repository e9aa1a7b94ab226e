package io.maxcompute.connector.common.write.stream;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.http.CapturedLog;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.store.Rate;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Streams under the service's own limits. */
class BlockBudgetTest extends StreamFixture {
  @Test
  void sixteenWritersOfSeventyTwoPartitionsAreNeverRefusedAndShowEachRowSoon() throws IOException {
    MaxCompute service = connect();
    WriteSpec spec = spec(service, "p");
    List<StreamWriter> writers =
        Stream.generate(() -> writer(service, spec, 16)).limit(16).toList();
    StreamCommitter committer = committer(service, spec, "run");
    long id = 0;
    // Longer than the service's window.
    for (int round = 1; round <= 36; round++) {
      for (StreamWriter writer : writers) {
        for (int partition = 0; partition < 72; partition++) {
          Jobs.put(writer, spec, List.of(row(id++, "v", "d" + partition)));
        }
        flush(writer, committer);
      }
      long before = clock.nanos();
      checkpoint(committer, 0);
      assertThat(clock.nanos()).as("no wait").isEqualTo(before);
      assertThat(EMULATOR.count("p"))
          .as("all but the last minute")
          .isGreaterThanOrEqualTo((round - 6) * 16 * 72L);
      clock.sleep(INTERVAL.toNanos());
    }
    assertThat(EMULATOR.requests()).noneMatch(request -> request.status() == 429);
    assertThat(committer.backlog().bytes()).isPositive();

    EMULATOR.limits().noRateLimits();
    committer.sendAll();
    checkpoint(committer, 0);
    assertEachOnce("p", id);
    assertThat(committer.backlog())
        .isEqualTo(new StreamCommitter.Backlog(WriterReport.NO_ROWS, 0, 0));
  }

  @Test
  void fullBlocksGoOutAtOnceAndBusyUploadsStopTheInput() throws Exception {
    MaxCompute service = connect("sink.buffer-size", "256KB", "sink.streams", "2");
    WriteSpec spec = spec(service, "t");
    Gate slow = new Gate();
    on(Operation.WRITE_BLOCK).inject(Fault.hold(slow));
    StreamWriter writer = writer(service, spec, 1);
    AtomicInteger taken = new AtomicInteger();
    Thread input =
        new Thread(
            () -> {
              for (long id = 0; id < 300; id++) {
                Jobs.put(writer, spec, List.of(row(id, noise(id, 10_000))));
                taken.incrementAndGet();
              }
            });
    input.start();
    slow.awaitArrivals(2);
    eventually(
        "the input waits or ends",
        () -> input.getState() == Thread.State.WAITING && taken.get() > 75 || !input.isAlive());
    assertThat(taken.get()).isLessThan(110);
    assertThat(writer.spooledBytes()).isBetween(3 * 256_000L, 6 * 256_000L);

    slow.release();
    input.join();
    StreamCommitter committer = committer(service, spec, "run");
    flush(writer, committer);
    assertThat(EMULATOR.count("t")).isZero();
    checkpoint(committer, 0);
    assertEachOnce("t", 300);
    assertThat(writer.spooledBytes()).isZero();
  }

  @Test
  void aStreamThatCannotKeepUpIsSlowedWithinBoundsAndToldOnce() throws IOException {
    MaxCompute service = connect("sink.buffer-size", "64KB");
    WriteSpec spec = spec(service, "p");
    StreamWriter writer = writer(service, spec, 1);
    StreamCommitter committer = committer(service, spec, "run");
    // Only the commits of this test come faster than checkpoints allow.
    EMULATOR.limits().rate(Rate.COMMITS, 1000, Duration.ofSeconds(15));
    long id = 0;
    try (CapturedLog log = new CapturedLog()) {
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++, id++) {
          Jobs.put(writer, spec, List.of(row(id, noise(id, 2_000), "d" + i)));
        }
        flush(writer, committer);
        assertThat(checkpoint(committer, 0)).hasSizeLessThan(170_000);
      }
      assertThat(log.text())
          .containsOnlyOnce("cannot keep up")
          .contains("one block each 0.73 s", "131,072 waiting", "sink.buffer-size");
    }
    long blocks = EMULATOR.requests(Operation.WRITE_BLOCK).size();
    assertThat(blocks).isLessThan(70 + (long) (clock.nanos() / 1e9 / 0.73));
    assertThat(EMULATOR.requests()).noneMatch(request -> request.status() == 429);

    EMULATOR.limits().noRateLimits();
    committer.sendAll();
    checkpoint(committer, 0);
    assertEachOnce("p", id);
  }

  @Test
  void aFailedUploadInTheBackgroundFailsTheFlush() {
    MaxCompute service = connect("sink.buffer-size", "16KB");
    WriteSpec spec = spec(service, "t");
    on(Operation.WRITE_BLOCK).once().inject(Fault.error(403, "NoPermission"));
    try (StreamWriter writer = writer(service, spec, 1)) {
      assertThatThrownBy(
              () -> {
                Jobs.put(writer, spec, List.of(row(0L, noise(0, 20_000))));
                writer.flush();
              })
          .hasMessageContaining("NoPermission");
    }
  }
}
