package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.store.Rate;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Ordinary Spark jobs with default options, in real time, under the service's limits. */
final class LimitCases {
  private static final int PARTITIONS = 2000;
  private static final int ROWS_IN_PARTITION = 100;
  private static final int TASKS = 5000;
  private static final int MICRO_BATCHES = 10;
  private static final int CROWD = 32;
  private static final Duration SHORT_WINDOW = Duration.ofSeconds(6);

  /** What one job took. */
  private record Cost(double seconds, List<Request> requests) {
    long count(Operation operation) {
      return requests.stream()
          .filter(request -> request.operation() == operation && request.status() / 100 == 2)
          .count();
    }

    long refusals() {
      return requests.stream().filter(request -> request.status() == 429).count();
    }
  }

  private final Bench bench;
  private final Emulator emulator;
  private final SparkDriver spark;

  private LimitCases(Bench bench, SparkDriver spark) {
    this.bench = bench;
    this.spark = spark;
    emulator = bench.emulator();
  }

  static void run(Bench bench) throws IOException {
    Dataset data = bench.load(Dataset.LINEITEM);
    bench.limitsOn();
    try {
      try (Remote<SparkDriver> spark =
          Drivers.spark(bench.launcher("limits"), bench.spark(), "local[4]")) {
        LimitCases cases = new LimitCases(bench, spark.get());
        cases.manyPartitions();
        cases.manyTasks();
        cases.microBatches();
      }
      try (Remote<SparkDriver> spark =
          Drivers.spark(
              bench.launcher("crowd"),
              bench.spark(),
              "local[" + CROWD + "]",
              "spark.driver.memory=1g")) {
        new LimitCases(bench, spark.get()).crowd(data);
      }
    } finally {
      bench.limitsOff();
    }
  }

  private void manyPartitions() {
    for (String table : List.of("days", "warm_up")) {
      emulator.sql("CREATE TABLE " + table + " (id BIGINT) PARTITIONED BY (ds STRING)");
      for (int day = 0; day < (table.equals("days") ? PARTITIONS : 2); day++) {
        long first = (long) day * ROWS_IN_PARTITION;
        emulator.insert(
            table,
            "ds=" + LocalDate.of(2020, 1, 1).plusDays(day),
            LongStream.range(first, first + ROWS_IN_PARTITION).mapToObj(List::of).toList());
      }
    }
    String newest = "SELECT count(id), max(id) FROM %1$s WHERE ds = (SELECT max(ds) FROM %1$s)";
    query(newest.formatted("warm_up"), Map.of());
    long rows = (long) PARTITIONS * ROWS_IN_PARTITION;
    fewSessions(
        "The newest of 2,000 partitions, by `ds = (SELECT max(ds) ...)`",
        newest.formatted("days"),
        List.of(List.of((long) ROWS_IN_PARTITION, rows - 1)));
    fewSessions(
        "A filter with `LIMIT 5` over 2,000 partitions",
        "SELECT id % 100 FROM days WHERE id % 100 = 7 LIMIT 5",
        Collections.nCopies(5, List.of(7L)));

    String whole = "SELECT count(DISTINCT ds), sum(id) FROM days";
    List<List<Long>> expected = List.of(List.of((long) PARTITIONS, rows * (rows - 1) / 2));
    Cost auto = read(whole, Map.of(), expected);
    bench
        .report()
        .addLimited(
            "A full read of 2,000 small partitions",
            auto.seconds(),
            Report.format(
                "%d SQL jobs, %d sessions",
                auto.count(Operation.SUBMIT_SQL), auto.count(Operation.CREATE_DOWNLOAD)),
            "Under 60 s",
            auto.seconds() < 60);

    Rate.Allowance usual = emulator.limits().rate(Rate.DOWNLOAD_SESSIONS);
    emulator.limits().rate(Rate.DOWNLOAD_SESSIONS, usual.count(), SHORT_WINDOW);
    Cost tunnel = read(whole, Map.of("scan.mode", "tunnel"), expected);
    emulator.limits().rate(Rate.DOWNLOAD_SESSIONS, usual.count(), usual.window());
    long least = (PARTITIONS - 1) / usual.count() * SHORT_WINDOW.toSeconds();
    bench
        .report()
        .addLimited(
            "The same with `scan.mode=tunnel`, and a window of "
                + SHORT_WINDOW.toSeconds()
                + " s instead of 300",
            tunnel.seconds(),
            Report.format("%,d sessions", tunnel.count(Operation.CREATE_DOWNLOAD)),
            "Within 10% of " + least + " s",
            tunnel.seconds() <= 1.1 * least);
  }

  private void fewSessions(String title, String sql, List<List<Long>> expected) {
    Cost cost = read(sql, Map.of(), expected);
    long sessions = cost.count(Operation.CREATE_DOWNLOAD);
    bench
        .report()
        .addLimited(
            title,
            cost.seconds(),
            sessions + " sessions, " + cost.refusals() + " waits",
            "At most 20 sessions; no wait",
            sessions <= 20 && cost.refusals() == 0);
  }

  private void manyTasks() {
    emulator.sql("CREATE TABLE joined (id BIGINT, v STRING)");
    Script rows =
        Script.of(
            Map.of(), "SELECT id, md5(string(id)) AS v FROM range(0, 500000, 1, " + TASKS + ")");
    Runnable nowhere = () -> spark.save(rows, "noop", "append", Map.of());
    nowhere.run();
    double alone = measure(nowhere).seconds();
    Cost cost = measure(() -> spark.save(rows, "maxcompute", "append", Map.of("table", "joined")));
    Bench.requireSame("The table", 500_000L, emulator.count("joined"));
    long blocks = cost.count(Operation.WRITE_BLOCK);
    bench
        .report()
        .addLimited(
            "A write of 500,000 small rows from 5,000 tasks",
            cost.seconds(),
            Report.format("%d blocks; %.1f s into `noop`", blocks, alone),
            "At most 20 blocks; under twice `noop` plus 10 s",
            blocks <= 20 && cost.seconds() < 2 * alone + 10);
  }

  private void microBatches() throws IOException {
    emulator.sql(
        "CREATE TABLE arrivals (id BIGINT) PARTITIONED BY (ds STRING); CREATE TABLE spread LIKE arrivals");
    for (long batch = 0; batch < MICRO_BATCHES; batch++) {
      emulator.insert(
          "arrivals",
          "ds=" + batch,
          LongStream.range(batch * 10_000, (batch + 1) * 10_000).mapToObj(List::of).toList());
      emulator.addPartitions("arrivals", List.of("ds=" + batch + ".done"));
    }
    Path checkpoint = Files.createTempDirectory(Bench.OUTPUT, "checkpoint");
    Cost cost =
        measure(
            () ->
                spark.stream(
                    Script.of(Map.of()).with(SparkDriver.STREAM_TASKS, "200"),
                    Map.of("table", "arrivals", "scan.max-partitions-per-trigger", "1"),
                    Map.of("table", "spread", "checkpointLocation", checkpoint.toString())));
    Launcher.delete(checkpoint);
    Bench.requireSame("The stream", emulator.count("arrivals"), emulator.count("spread"));
    long sessions = cost.count(Operation.CREATE_UPLOAD);
    bench
        .report()
        .addLimited(
            "Ten Spark micro-batches of 200 tasks",
            cost.seconds(),
            Report.format(
                "%d sessions, %d blocks, %d waits",
                sessions, cost.count(Operation.WRITE_BLOCK), cost.refusals()),
            "No wait",
            cost.refusals() == 0 && sessions == MICRO_BATCHES);
  }

  private void crowd(Dataset data) {
    data.create(emulator, "crowded");
    Script input = Script.of(emulator.options(), "SELECT * FROM " + data.table);
    int tasks = spark.plan(input);
    Cost cost =
        measure(() -> spark.save(input, "maxcompute", "append", Map.of("table", "crowded")));
    Bench.requireSame("The copy", emulator.count(data.table), emulator.count("crowded"));
    emulator.sql("DROP TABLE crowded");
    bench
        .report()
        .addLimited(
            "A copy of `lineitem` by 32 tasks at once, in a heap of 1 GB",
            cost.seconds(),
            tasks + " tasks, " + cost.count(Operation.WRITE_BLOCK) + " blocks",
            "Finishes",
            tasks >= CROWD);
  }

  private Cost read(String sql, Map<String, String> options, List<List<Long>> expected) {
    return measure(() -> Bench.requireSame(sql, expected, query(sql, options)));
  }

  private Object query(String sql, Map<String, String> options) {
    Map<String, String> catalog = new HashMap<>(emulator.options());
    catalog.putAll(options);
    return spark.query(Script.of(catalog, sql));
  }

  private Cost measure(Runnable job) {
    long start = bench.startJob();
    job.run();
    return new Cost((System.nanoTime() - start) / 1e9, emulator.requests());
  }
}
