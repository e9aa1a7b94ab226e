package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Await;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Kills a Spark stream around a commit and starts it again from its checkpoint. Some runs have a
 * JVM of their own, and kill that. In the shared JVM, a kill cuts the query off from the service
 * and stops it.
 */
final class SparkStream {
  private enum Moment {
    BEFORE_THE_UPLOAD_ENDS(Operation.WRITE_BLOCK),
    BEFORE_THE_COMMIT(Operation.COMMIT_UPLOAD),
    DURING_THE_COMMIT(Operation.COMMIT_UPLOAD),
    AFTER_THE_COMMIT(Operation.COMMIT_UPLOAD);

    final Operation request;

    Moment(Operation request) {
      this.request = request;
    }
  }

  private final Run run;
  private final SparkDriver spark;
  private final Map<String, String> source;
  private final Map<String, String> sink;

  private final boolean killsProcess;

  SparkStream(Run run, boolean killsProcess) {
    this.killsProcess = killsProcess;
    this.run = run;
    spark = (SparkDriver) run.driver;
    source = new HashMap<>(run.options);
    source.putAll(
        Map.of(
            "table",
            "src",
            "scan.partition-ready",
            "marker",
            "scan.max-partitions-per-trigger",
            "1"));
    sink = run.writeOptions();
    sink.put("table", "t");
  }

  Outcome run() throws IOException {
    Contents expected = createTables(run.random.nextBoolean());
    Path checkpoint = Files.createTempDirectory(Engine.root().resolve("target/runs"), "checkpoint");
    sink.put("checkpointLocation", checkpoint.toString());
    try {
      Moment moment = run.pick(Moment.values());
      int nth = run.random.nextInt(1, 3);
      if (killsProcess) {
        run.covered.add("a Spark stream whose process was killed");
        Launcher launcher =
            Drivers.launcher("chaos-" + checkpoint.getFileName()).tuning("-XX:TieredStopAtLevel=1");
        try (Remote<SparkDriver> doomed = Drivers.spark(launcher, run.engine, "local[2]")) {
          runUntilKilled(moment, nth, doomed.get(), script -> doomed.close());
        }
      } else {
        runUntilKilled(moment, nth, spark, script -> spark.cancel(script.id()));
      }
      run.injectPassingFaults();
      spark.stream(Script.of(Map.of()), source, sink);
    } finally {
      Launcher.delete(checkpoint);
    }
    run.settle();
    Contents.read(run.emulator, "t").require(expected, "the stream ended.");
    return Outcome.EXACT;
  }

  /** Two micro-batches, each for one partition of {@code t} or for two. */
  private Contents createTables(boolean dynamic) {
    run.emulator.sql(
        "CREATE TABLE src (id BIGINT, v STRING%s) PARTITIONED BY (ds STRING);"
                .formatted(dynamic ? ", region STRING" : "")
            + "CREATE TABLE t (id BIGINT, v STRING) PARTITIONED BY (ds STRING%s)"
                .formatted(dynamic ? ", region STRING" : ""));
    Contents expected = new Contents();
    // Large outputs go from the tasks into the session that the driver has opened.
    int bulk = run.pick(0, 0, 250_000);
    for (long id = 0; id < 20; id++) {
      String day = "ds=" + id / 10;
      String region = id % 2 == 0 ? "x" : "y";
      List<Object> row = List.of(id, run.text() + run.noise(bulk), region);
      run.emulator.insert("src", day, List.of(dynamic ? row : row.subList(0, 2)));
      expected.add(dynamic ? day + ",region=" + region : day, row);
    }
    run.emulator.addPartitions("src", List.of("ds=0.done", "ds=1.done"));
    run.note("stream to " + (dynamic ? "two partitions" : "one partition") + " a batch");
    return expected;
  }

  private void runUntilKilled(Moment moment, int nth, SparkDriver driver, Consumer<Script> kill) {
    run.note("killed " + moment + " " + nth);
    Gate gate = new Gate();
    Fault hold = Fault.hold(gate);
    run.inject(
        run.emulator.faults().on(moment.request).nth(nth),
        switch (moment) {
          case BEFORE_THE_UPLOAD_ENDS -> hold.afterBody();
          case BEFORE_THE_COMMIT, DURING_THE_COMMIT -> hold;
          case AFTER_THE_COMMIT -> hold.afterApplying();
        });
    if (moment == Moment.BEFORE_THE_COMMIT) {
      run.emulator.faults().on(moment.request).nth(nth).inject(Fault.drop());
    }
    run.emulator.faults().on().when(request -> gate.arrivals() > 0).inject(Fault.drop());

    Script first = Script.of(Map.of());
    CompletableFuture<Void> query = Await.inBackground(() -> driver.stream(first, source, sink));
    Await.until("the stream to reach its kill", () -> gate.arrivals() > 0 || query.isDone());
    if (gate.arrivals() == 0) {
      query.join();
      throw new AssertionError("The stream ended before it could be killed.");
    }
    kill.accept(first);
    Await.until("the stream to stop", query::isDone);
    // The held request now takes effect, although its client is gone.
    run.settle();
  }
}
