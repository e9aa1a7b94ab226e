package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Copies tables of several sizes and widths through Spark, in little memory, a task at a time. */
final class ScaleCase {
  /** About half is for Spark itself. */
  static final int HEAP_MB = 256;

  static final int DIRECT_MB = 16;

  /** The service's limit for one value. */
  private static final int WIDE_BYTES = 8 << 20;

  private final Bench bench;
  private final Emulator emulator;
  private final Remote<SparkDriver> spark;

  private ScaleCase(Bench bench, Remote<SparkDriver> spark) {
    this.bench = bench;
    this.spark = spark;
    emulator = bench.emulator();
  }

  static void run(Bench bench) throws IOException {
    try (Remote<SparkDriver> spark =
        Drivers.spark(
            bench.launcher("scale", "-XX:MaxDirectMemorySize=" + DIRECT_MB + "m"),
            bench.spark(),
            "local[1]",
            "spark.driver.memory=" + HEAP_MB + "m",
            // Without this, Spark refuses to start in less than 450 MB.
            "spark.testing.reservedMemory=0")) {
      new ScaleCase(bench, spark).run();
    }
  }

  private void run() {
    Dataset data = bench.load(Dataset.LINEITEM);
    SplittableRandom random = new SplittableRandom(1);
    emulator.sql("CREATE TABLE wide (id BIGINT, body STRING)");
    for (long id = 0; id < Math.max(20, 60 * bench.scale()); id++) {
      emulator.insert("wide", List.of(List.of(id, Dataset.text(random, WIDE_BYTES))));
    }
    copy(data.smallTable);
    copy(data.smallTable);
    long idle = spark.get().liveHeap();
    measure("`lineitem`, a tenth", data.smallTable, idle);
    measure("`lineitem`", data.table, idle);
    measure("Rows of 8 MB", "wide", idle);
    bench.profile("scale", spark, () -> copy(data.table));
    emulator.sql("DROP TABLE wide; DROP TABLE copied");
  }

  private void measure(String label, String table, long idle) {
    System.err.println("Scale: " + table);
    // Forced collections slow a run down, so the one that is watched is not timed.
    CompletableFuture<Void> watched = CompletableFuture.runAsync(() -> copy(table));
    long peak = idle;
    while (!watched.isDone()) {
      peak = Math.max(peak, spark.get().liveHeap());
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(300));
    }
    watched.join();
    Side side = Side.connector(() -> copy(table));
    do {
      side.measure(spark::cpuNanos);
    } while (side.wall.count() < bench.runs() || (bench.runs() == 0 && side.wantsMore()));
    Bench.requireSame(label, checksum(table), checksum("copied"));
    bench.report().addScale(label, emulator.count(table), side, peak - idle);
  }

  private void copy(String table) {
    emulator.sql("DROP TABLE IF EXISTS copied; CREATE TABLE copied LIKE " + table);
    spark.get().save(select("*", table), "maxcompute", "append", Map.of("table", "copied"));
  }

  private Object checksum(String table) {
    return spark.get().query(select("count(*), sum(hash(*))", table));
  }

  private static Script select(String columns, String table) {
    return Script.of(
        Map.of(),
        "CREATE OR REPLACE TEMPORARY VIEW input USING maxcompute OPTIONS (table '" + table + "')",
        "SELECT " + columns + " FROM input");
  }
}
