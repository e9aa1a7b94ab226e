package io.maxcompute.connector.it.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.remote.Await;
import io.maxcompute.connector.it.remote.RemoteFailure;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** A job in the background that writes ids from 0 into a table {@code t} that holds the id -1. */
final class Write implements AutoCloseable {
  final Emulator emulator = Emulator.start();
  final Map<String, String> options = emulator.options();
  final Gate gate = new Gate();
  private final Cluster cluster;
  private final int rows;
  private Script script;
  private CompletableFuture<Void> job;

  Write(Cluster cluster, int rows) {
    this.cluster = cluster;
    this.rows = rows;
    emulator.sql("CREATE TABLE src (id BIGINT); CREATE TABLE t (id BIGINT, v STRING)");
    emulator.generate("src", "", rows, id -> List.of(id));
    emulator.insert("t", List.of(List.of(-1, "old")));
  }

  Write option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /** Holds the first such request at {@link #gate}, at the point that {@code when} chooses. */
  Write holdFirst(Operation request, UnaryOperator<Fault> when) {
    emulator.faults().on(request).once().inject(when.apply(Fault.hold(gate)));
    return this;
  }

  Write append() {
    return start(cluster.write(options, "INTO", rows));
  }

  Write overwrite() {
    return start(cluster.write(options, "OVERWRITE", rows));
  }

  Write start(Script sql) {
    script = sql;
    job = Await.inBackground(() -> cluster.driver().execute(sql));
    return this;
  }

  /** Fails at once, with the job's own error, if the job ends first. */
  void awaitWhileRunning(String what, BooleanSupplier condition) {
    Await.until(what, () -> condition.getAsBoolean() || job.isDone());
    assertThat(job.isDone() ? failure().orElse("a success") : null)
        .as("The job's end, before " + what)
        .isNull();
  }

  void awaitHeld(int requests) {
    awaitWhileRunning("a request is held", () -> gate.arrivals() >= requests);
  }

  void cancel() {
    cluster.driver().cancel(script.id());
  }

  /** Waits for the end of the job. */
  Optional<String> failure() {
    try {
      job.join();
      return Optional.empty();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RemoteFailure failure) {
        return Optional.of(failure.getMessage());
      }
      throw e;
    }
  }

  void assertSucceededWithEveryRowOnce() {
    assertThat(failure()).isEmpty();
    assertEveryRowOnce();
  }

  void assertEveryRowOnce() {
    assertThat(ids()).isEqualTo(LongStream.range(-1, rows).boxed().toList());
  }

  void assertUnchanged() {
    assertThat(ids()).containsExactly(-1L);
  }

  @Override
  public void close() {
    emulator.close();
  }

  private List<Long> ids() {
    return emulator.rows("t").stream().map(row -> (Long) row.get(0)).sorted().toList();
  }
}
