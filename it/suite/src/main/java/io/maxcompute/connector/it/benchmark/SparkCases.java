package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cases in one Spark JVM that runs one task at a time. */
final class SparkCases implements AutoCloseable {
  private static final String BASELINE = "io.maxcompute.connector.it.baseline.spark.BaselineSource";
  private static final int PARTITIONS = 150;

  private record Way(String via, String label, double target) {}

  private static final Way CONNECTOR = new Way("maxcompute", "Connector", 0);

  private static final Way OVER_STORAGE = new Way("quota", "Connector", 0);
  private static final Way MEMORY = new Way("memory", "Memory", 0);

  private final Set<Dataset> inMemory = EnumSet.noneOf(Dataset.class);
  private final Bench bench;
  private final Emulator emulator;
  private final Launcher launcher;
  private final Remote<SparkDriver> spark;

  SparkCases(Bench bench) throws IOException {
    this.bench = bench;
    emulator = bench.emulator();
    // The heap is touched in advance, or the first side to run would pay for the page faults.
    launcher = bench.launcher("spark", "-Xms4g", "-XX:+AlwaysPreTouch");
    spark =
        Drivers.spark(
            launcher,
            bench.spark(),
            "local[1]",
            "spark.driver.memory=4g",
            "spark.sql.legacy.allowHashOnMapType=true",
            // Spark's own libraries come first, or the SDK's would break it.
            "spark.driver.extraClassPath="
                + Launcher.classPath(
                    List.of(bench.spark().libraries().resolve("*"), Bench.sdkJars())));
  }

  void read() {
    Dataset data = bench.load(Dataset.LINEITEM);
    for (String table : List.of(data.smallTable, data.table)) {
      spark
          .get()
          .save(
              select("maxcompute", data, table),
              "parquet",
              "overwrite",
              Map.of("path", file(table)));
    }
    read(
        "spark-read",
        "Spark read",
        data,
        new Way("records", "SDK records", 5),
        new Way("arrow", "SDK Arrow", 0),
        new Way("parquet", "Local Parquet", 1));
  }

  void write() {
    write(
        "spark-write",
        "Spark write",
        bench.load(Dataset.LINEITEM),
        new Way("records", "SDK records", 4),
        new Way("arrow", "SDK Arrow", 2.5));
  }

  void recordRead() {
    Way records = new Way("records", "SDK records", 2.5);
    read("record-read", "Spark read, record format", bench.load(Dataset.EVENTS), records);
  }

  void recordWrite() {
    Way records = new Way("records", "SDK records", 2.5);
    write("record-write", "Spark write, record format", bench.load(Dataset.EVENTS), records);
  }

  void cappedRead() {
    Dataset data = bench.load(Dataset.LINEITEM);
    List<Side> sides = new ArrayList<>();
    Object expected = checksum("maxcompute", data, data.table);
    for (Way way : List.of(CONNECTOR, new Way("arrow", "One SDK Arrow request", 15))) {
      Bench.requireSame(way.label, expected, checksum(way.via, data, data.table));
      drain(way, data, data.smallTable);
      sides.add(new Side(way.label, way.target, () -> drain(way, data, data.table)));
    }
    bench.limitsOn();
    bench.compare(
        "capped-read", "Spark read, under the limits", emulator.count(data.table), spark, sides);
    bench.limitsOff();
  }

  void cappedWrite() {
    Dataset data = bench.load(Dataset.LINEITEM);
    Way sdk = new Way("arrow", "One SDK Arrow request", 6);
    List<Side> sides = writers(data, sdk);
    bench.limitsOn();
    bench.compare(
        "capped-write", "Spark write, under the limits", emulator.count(data.table), spark, sides);
    bench.limitsOff();
    checkAndDropCopies(data, sdk);
  }

  /**
   * Under the limits it reads the small table, since one request takes a minute for the large one.
   */
  void storageRead() {
    Dataset data = bench.load(Dataset.LINEITEM);
    // The vendor's client would sleep a second before it asks again.
    emulator.behaviour().initiatingPolls(0);
    Object expected = checksum("maxcompute", data, data.smallTable);
    Way sdk = new Way("storage", "SDK Storage API client", 2);
    for (Way way : List.of(OVER_STORAGE, sdk)) {
      Bench.requireSame(way.label, expected, checksum(way.via, data, data.smallTable));
      drain(way, data, data.smallTable);
      drain(way, data, data.table);
    }
    bench.compare(
        "storage-read",
        "Spark read, Storage API",
        emulator.count(data.table),
        spark,
        readers(data, data.table, OVER_STORAGE, sdk));
    bench.limitsOn();
    bench.compare(
        "capped-storage-read",
        "Spark read, Storage API, under the limits",
        emulator.count(data.smallTable),
        spark,
        readers(data, data.smallTable, OVER_STORAGE, new Way(sdk.via, sdk.label, 4)));
    bench.limitsOff();
    emulator.behaviour().initiatingPolls(1);
    new SelectiveCases(bench, spark.get())
        .skippedBlocks(data, () -> drain(OVER_STORAGE, data, data.table));
  }

  private List<Side> readers(Dataset data, String table, Way... ways) {
    return Stream.of(ways)
        .map(way -> new Side(way.label, way.target, () -> drain(way, data, table)))
        .toList();
  }

  void pointQuery() {
    new SelectiveCases(bench, spark.get()).pointQuery();
  }

  void planning() throws IOException {
    emulator.sql("CREATE TABLE daily (id BIGINT) PARTITIONED BY (ds STRING)");
    IntStream.range(0, PARTITIONS)
        .forEach(day -> emulator.insert("daily", "ds=" + day, List.of(List.of(day))));
    try (Remote<Direct> sdk = DirectCases.start(bench)) {
      Runnable plan = () -> spark.get().plan(select("maxcompute", Dataset.LINEITEM, "daily"));
      Runnable baseline =
          () -> Bench.requireSame("The SDK", (long) PARTITIONS, sdk.get().planWithSdk("daily"));
      Bench.requireSame(
          "The connector",
          PARTITIONS,
          spark.get().query(select("maxcompute", Dataset.LINEITEM, "daily")).size());
      for (int i = 0; i < 3; i++) {
        plan.run();
        baseline.run();
      }
      emulator.limits().latency(Duration.ofMillis(50));
      bench.compare(
          "Planning " + PARTITIONS + " partitions at 50 ms a request",
          0,
          () -> spark.cpuNanos() + sdk.cpuNanos(),
          List.of(Side.connector(plan), new Side("SDK, one request at a time", 8, baseline)));
      bench.profile("planning", spark, plan);
      emulator.limits().latency(Duration.ZERO);
    }
  }

  @Override
  public void close() throws IOException {
    spark.close();
    Launcher.delete(launcher.temporaryFiles());
  }

  private void read(String name, String title, Dataset data, Way... baselines) {
    List<Side> sides = new ArrayList<>();
    Object expected = checksum("maxcompute", data, data.table);
    for (Way way : withConnector(baselines)) {
      if (way != CONNECTOR) {
        Bench.requireSame(way.label, expected, checksum(way.via, data, data.table));
      }
      drain(way, data, data.smallTable);
      drain(way, data, data.smallTable);
      sides.add(new Side(way.label, way.target, () -> drain(way, data, data.table)));
    }
    bench.compare(name, title, emulator.count(data.table), spark, sides);
  }

  private void write(String name, String title, Dataset data, Way... baselines) {
    List<Side> sides = writers(data, baselines);
    sides.add(new Side("Spark alone, writing to `noop`", 0, () -> drain(MEMORY, data, data.table)));
    bench.compare(name, title, emulator.count(data.table), spark, sides);
    checkAndDropCopies(data, baselines);
  }

  /** Puts the rows into memory, and warms each way up. */
  private List<Side> writers(Dataset data, Way... baselines) {
    for (String table :
        inMemory.add(data) ? List.of(data.smallTable, data.table) : List.<String>of()) {
      spark
          .get()
          .save(
              select("maxcompute", data, table),
              BASELINE,
              "append",
              Map.of("via", "memory", "table", table));
    }
    List<Side> sides = new ArrayList<>();
    for (Way way : withConnector(baselines)) {
      data.create(emulator, copy(way));
      upload(way, data, data.smallTable);
      upload(way, data, data.smallTable);
      sides.add(new Side(way.label, way.target, () -> upload(way, data, data.table)));
    }
    return sides;
  }

  private void checkAndDropCopies(Dataset data, Way... baselines) {
    Object expected = checksum("memory", data, data.table);
    for (Way way : withConnector(baselines)) {
      Bench.requireSame(way.label, expected, checksum("maxcompute", data, copy(way)));
      emulator.sql("DROP TABLE " + copy(way));
    }
  }

  private void drain(Way way, Dataset data, String table) {
    spark.get().save(select(way.via, data, table), "noop", "append", Map.of());
  }

  private void upload(Way way, Dataset data, String table) {
    Script input = select("memory", data, table);
    if (way == CONNECTOR) {
      spark.get().save(input, "maxcompute", "overwrite", Map.of("table", copy(way)));
    } else {
      spark.get().save(input, BASELINE, "append", Map.of("via", way.via, "table", copy(way)));
    }
  }

  private Object checksum(String via, Dataset data, String table) {
    return spark
        .get()
        .query(
            Script.of(
                Map.of(), view(via, data, table), "SELECT count(*), sum(hash(*)) FROM input"));
  }

  private Script select(String via, Dataset data, String table) {
    return Script.of(Map.of(), view(via, data, table), "SELECT * FROM input");
  }

  private String view(String via, Dataset data, String table) {
    return "CREATE OR REPLACE TEMPORARY VIEW input "
        + switch (via) {
          case "maxcompute" -> "USING maxcompute OPTIONS (table '%s')".formatted(table);
          case "quota" ->
              "USING maxcompute OPTIONS (table '%s', storage.quota 'pay-as-you-go', scan.mode 'storage')"
                  .formatted(table);
          case "parquet" ->
              "(%s) USING parquet OPTIONS (path '%s')".formatted(data.columns, file(table));
          default ->
              "(%s) USING %s OPTIONS (via '%s', table '%s')"
                  .formatted(data.columns, BASELINE, via, table);
        };
  }

  private String file(String table) {
    return launcher.temporaryFiles().resolve(table).toString();
  }

  private static String copy(Way way) {
    return "copy_by_" + way.via;
  }

  private static List<Way> withConnector(Way... baselines) {
    List<Way> ways = new ArrayList<>(List.of(CONNECTOR));
    ways.addAll(List.of(baselines));
    return ways;
  }
}
