package io.maxcompute.connector.common.write.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.Random;
import java.util.stream.LongStream;

/** Runs a stream as an engine does, on a clock that also moves the emulator's. */
abstract class StreamFixture extends OnEmulator {
  static final Duration INTERVAL = Duration.ofSeconds(10);

  final TestClock clock = new TestClock();
  private long checkpointId;

  static final class TestClock implements BlockBudget.Clock {
    private long nanos;

    @Override
    public long nanos() {
      return nanos;
    }

    @Override
    public void sleep(long more) {
      nanos += more;
      EMULATOR.clock().advance(Duration.ofNanos(more));
    }
  }

  static WriteSpec spec(MaxCompute service, String table) {
    return Jobs.spec(service, table, WriteMode.APPEND);
  }

  StreamWriter writer(MaxCompute service, WriteSpec spec, int writers) {
    return new BudgetedWriter(
        service, spec, Jobs.SPOOL, BlockBudget.ofWriter(INTERVAL, writers, clock), writers);
  }

  StreamCommitter committer(MaxCompute service, WriteSpec spec, String run) {
    return new StreamCommitter(
        service, spec, Jobs.SPOOL, BlockBudget.ofCommitter(INTERVAL, clock), run);
  }

  static void flush(StreamWriter writer, StreamCommitter committer) {
    StreamWriter.Output output = writer.flush();
    output.sessions().forEach(committer::add);
    output.held().forEach(committer::add);
    committer.add(output.report());
  }

  /** Returns the state of a checkpoint that is not complete yet. */
  byte[] prepare(StreamCommitter committer, long watermark) throws IOException {
    committer.prepare(++checkpointId, watermark);
    ByteArrayOutputStream state = new ByteArrayOutputStream();
    committer.writeState(state);
    return state.toByteArray();
  }

  byte[] checkpoint(StreamCommitter committer, long watermark) throws IOException {
    byte[] state = prepare(committer, watermark);
    committer.commit(checkpointId);
    return state;
  }

  StreamCommitter restore(MaxCompute service, String table, String run, byte[] state)
      throws IOException {
    StreamCommitter committer = committer(service, spec(service, table), run);
    committer.readState(new ByteArrayInputStream(state));
    committer.commitRestored();
    return committer;
  }

  /** Text that does not compress. */
  static String noise(long seed, int length) {
    byte[] bytes = new byte[length * 3 / 4];
    new Random(seed).nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  static void assertEachOnce(String table, long count) {
    assertThat(EMULATOR.rows(table).stream().map(values -> (Long) values.get(0)).sorted().toList())
        .isEqualTo(LongStream.range(0, count).boxed().toList());
  }
}
