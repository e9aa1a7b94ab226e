package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Kills a Spark stream around a commit and starts it again from its checkpoint. The JVM is shared,
 * so a kill cuts the query off from the service and stops it: it learns and changes nothing more.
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

  SparkStream(Run run) {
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
      runUntilKilled(run.pick(Moment.values()), run.random.nextInt(1, 3));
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
    for (long id = 0; id < 20; id++) {
      String day = "ds=" + id / 10;
      String region = id % 2 == 0 ? "x" : "y";
      List<Object> row = List.of(id, run.text(), region);
      run.emulator.insert("src", day, List.of(dynamic ? row : row.subList(0, 2)));
      expected.add(dynamic ? day + ",region=" + region : day, row);
    }
    run.emulator.addPartitions("src", List.of("ds=0.done", "ds=1.done"));
    run.note("stream to " + (dynamic ? "two partitions" : "one partition") + " a batch");
    return expected;
  }

  private void runUntilKilled(Moment moment, int nth) {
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
    CompletableFuture<Void> query = Await.inBackground(() -> spark.stream(first, source, sink));
    Await.until("the stream to reach its kill", () -> gate.arrivals() > 0 || query.isDone());
    if (gate.arrivals() == 0) {
      query.join();
      throw new AssertionError("The stream ended before it could be killed.");
    }
    spark.cancel(first.id());
    Await.until("the stream to stop", query::isDone);
    // A request that was held lands now, with nobody to hear the answer.
    run.settle();
  }
}
