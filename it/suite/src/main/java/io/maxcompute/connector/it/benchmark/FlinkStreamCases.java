package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.FlinkDriver;
import io.maxcompute.connector.it.driver.FlinkDriver.Checkpoints;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Flink streams with default options, in real time, under the service's limits. No job restarts, so
 * a checkpoint that expires fails its case.
 */
final class FlinkStreamCases {
  private static final int WRITERS = 16;
  private static final int PARTITIONS = 72;
  private static final int ROWS_PER_SECOND = 3200;
  private static final int LONG_TEXT = 1000;
  private static final int UPLOAD_STREAMS = 4;

  private final Bench bench;
  private final Emulator emulator;
  private final FlinkDriver flink;

  private FlinkStreamCases(Bench bench, FlinkDriver flink) {
    this.bench = bench;
    this.flink = flink;
    emulator = bench.emulator();
  }

  static void run(Bench bench) throws IOException {
    bench.limitsOn();
    try (Remote<FlinkDriver> flink =
        Drivers.embeddedFlink(
            bench.launcher("flink-streams", "-Xmx2g"),
            Engine.FLINK_2,
            List.of(),
            Map.of("taskmanager.numberOfTaskSlots", Integer.toString(WRITERS)))) {
      FlinkStreamCases cases = new FlinkStreamCases(bench, flink.get());
      cases.manyPartitions();
      cases.fastSource();
    } finally {
      bench.limitsOff();
    }
  }

  private void manyPartitions() {
    long seconds = Math.max(20, Math.round(600 * bench.scale()));
    emulator.sql("CREATE TABLE hours (written BIGINT, v STRING) PARTITIONED BY (h STRING)");
    Script script =
        script(
            WRITERS,
            "CREATE TEMPORARY TABLE feed (h INT, v STRING) WITH ('connector' = 'datagen', 'fields.h.min' = '1', 'fields.h.max' = '%d', 'fields.v.length' = '40', 'rows-per-second' = '%d', 'number-of-rows' = '%d')"
                .formatted(PARTITIONS, ROWS_PER_SECOND, ROWS_PER_SECOND * seconds),
            "INSERT INTO hours SELECT UNIX_TIMESTAMP(), v, CAST(h AS STRING) FROM feed");
    long start = bench.startJob();
    CompletableFuture<Checkpoints> job =
        CompletableFuture.supplyAsync(() -> flink.stream(script), work -> new Thread(work).start());
    long longestWait = longestWait(job);
    Checkpoints checkpoints = job.join();
    Bench.requireSame("The table", ROWS_PER_SECOND * seconds, emulator.count("hours"));
    bench
        .report()
        .addLimited(
            "A Flink stream of %d writers into %d partitions, with a checkpoint every 10 s"
                .formatted(WRITERS, PARTITIONS),
            (System.nanoTime() - start) / 1e9,
            Report.format("%s; every row visible within %d s", describe(checkpoints), longestWait),
            "Each checkpoint under 30 s; each row within 120 s",
            checkpoints.longestMillis() < 30_000 && longestWait <= 120);
    emulator.sql("DROP TABLE hours");
  }

  /** The most seconds from the making of a row until it is seen in the table. */
  private long longestWait(CompletableFuture<?> job) {
    Map<String, Long> commitsSeen = new HashMap<>();
    Map<String, Integer> rowsSeen = new HashMap<>();
    long longest = 0;
    for (boolean last = false; !last; ) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      last = job.isDone();
      Map<String, Long> commits =
          emulator.requests(Operation.COMMIT_UPLOAD).stream()
              .filter(commit -> commit.status() == 200)
              .collect(Collectors.groupingBy(Request::partition, Collectors.counting()));
      for (Map.Entry<String, Long> partition : commits.entrySet()) {
        if (!partition
            .getValue()
            .equals(commitsSeen.put(partition.getKey(), partition.getValue()))) {
          List<? extends List<?>> rows = emulator.rows("hours", partition.getKey());
          for (List<?> values :
              rows.subList(rowsSeen.getOrDefault(partition.getKey(), 0), rows.size())) {
            longest =
                Math.max(
                    longest,
                    Instant.now().getEpochSecond() - Long.parseLong(String.valueOf(values.get(0))));
          }
          rowsSeen.put(partition.getKey(), rows.size());
        }
      }
    }
    return longest;
  }

  private void fastSource() {
    long rows = Math.max(50_000, Math.round(800_000 * bench.scale()));
    emulator.sql("CREATE TABLE backlog (v STRING)");
    String feed =
        "CREATE TEMPORARY TABLE feed (v STRING) WITH ('connector' = 'datagen', 'fields.v.length' = '%d', 'rows-per-second' = '100000000', 'number-of-rows' = '%d')"
            .formatted(LONG_TEXT, rows);
    long start = System.nanoTime();
    flink.stream(
        script(
            1,
            feed,
            "CREATE TEMPORARY TABLE nowhere (v STRING) WITH ('connector' = 'blackhole')",
            "INSERT INTO nowhere SELECT v FROM feed"));
    double sourceRate = rows * LONG_TEXT / ((System.nanoTime() - start) / 1e9);
    // Random text hardly compresses, so this is a tenth of the source's speed.
    emulator.limits().streamRate(Math.round(sourceRate / 10 / UPLOAD_STREAMS));

    start = bench.startJob();
    Checkpoints checkpoints =
        flink.stream(script(1, feed, "INSERT INTO backlog SELECT v FROM feed"));
    Bench.requireSame("The table", rows, emulator.count("backlog"));
    bench
        .report()
        .addLimited(
            Report.format(
                "A Flink stream of %,d MB from a source of %.0f MB/s, ten times the speed of its uploads",
                rows * LONG_TEXT >> 20, sourceRate / (1 << 20)),
            (System.nanoTime() - start) / 1e9,
            describe(checkpoints),
            "No checkpoint expires",
            true);
    emulator.sql("DROP TABLE backlog");
  }

  private Script script(int parallelism, String... statements) {
    return Script.of(emulator.options(), statements)
        .with("parallelism.default", Integer.toString(parallelism))
        .with("execution.checkpointing.interval", "10 s")
        .with("execution.checkpointing.dir", Bench.OUTPUT.resolve("checkpoints").toUri().toString())
        .with("restart-strategy.type", "none");
  }

  private String describe(Checkpoints checkpoints) {
    return Report.format(
        "%d checkpoints, the longest %.1f s; %d blocks, %d waits",
        checkpoints.completed(),
        checkpoints.longestMillis() / 1e3,
        emulator.requests(Operation.WRITE_BLOCK).size(),
        emulator.requests().stream().filter(request -> request.status() == 429).count());
  }
}
