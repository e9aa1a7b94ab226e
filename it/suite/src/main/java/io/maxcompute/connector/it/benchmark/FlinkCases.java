package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.FlinkDriver;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Flink SQL batch jobs at parallelism 1, timed from their text to their end. */
final class FlinkCases implements AutoCloseable {
  private static final String CONNECTOR = "maxcompute";
  private static final String SDK = "records";
  private static final double TARGET = 3;

  private final Bench bench;
  private final Dataset data;
  private final Remote<FlinkDriver> flink;

  FlinkCases(Bench bench) throws IOException {
    this.bench = bench;
    data = bench.load(Dataset.LINEITEM);
    flink =
        Drivers.embeddedFlink(
            bench.launcher("flink", "-Xms4g", "-Xmx4g", "-XX:+AlwaysPreTouch"),
            Engine.FLINK_2,
            List.of(Bench.sdkJars()),
            Map.of(
                "parallelism.default", "1",
                "execution.batch.adaptive.auto-parallelism.max-parallelism", "1"));
  }

  void read() {
    Bench.requireSame("The SDK", digest(CONNECTOR, data.table), digest(SDK, data.table));
    for (String via : List.of(CONNECTOR, SDK, CONNECTOR, SDK)) {
      copy(via, data.smallTable, "touch", "none");
    }
    compare(
        "flink-read",
        "Flink read",
        () -> copy(CONNECTOR, data.table, "touch", "none"),
        () -> copy(SDK, data.table, "touch", "none"));
  }

  void write() {
    for (String table : List.of(data.smallTable, data.table)) {
      copy(CONNECTOR, table, "memory", table);
    }
    for (String via : List.of(CONNECTOR, SDK, CONNECTOR, SDK)) {
      data.create(bench.emulator(), "copy_by_" + via);
      upload(via, data.smallTable);
    }
    compare(
        "flink-write",
        "Flink write",
        () -> upload(CONNECTOR, data.table),
        () -> upload(SDK, data.table));
    String expected = digest("memory", data.table);
    for (String via : List.of(CONNECTOR, SDK)) {
      Bench.requireSame(via, expected, digest(CONNECTOR, "copy_by_" + via));
      bench.emulator().sql("DROP TABLE copy_by_" + via);
    }
  }

  @Override
  public void close() {
    flink.close();
  }

  private void compare(String name, String title, Runnable connector, Runnable sdk) {
    bench.compare(
        name,
        title,
        bench.emulator().count(data.table),
        flink,
        List.of(Side.connector(connector), new Side("SDK records", TARGET, sdk)));
  }

  private void upload(String via, String table) {
    copy("memory", table, via, "copy_by_" + via);
  }

  private String digest(String via, String table) {
    copy(via, table, "digest", "none");
    return flink.get().digest();
  }

  private void copy(String sourceVia, String source, String sinkVia, String sink) {
    String verb = sinkVia.equals(CONNECTOR) ? "OVERWRITE" : "INTO";
    flink
        .get()
        .execute(
            Script.of(
                Map.of(),
                declare("rows_in", sourceVia, source),
                declare("rows_out", sinkVia, sink),
                "INSERT " + verb + " rows_out SELECT * FROM rows_in"));
  }

  private String declare(String name, String via, String table) {
    String connector = via.equals(CONNECTOR) ? "'maxcompute'" : "'baseline', 'via' = '" + via + "'";
    return "CREATE TABLE %s (%s) WITH ('connector' = %s, 'table' = '%s')"
        .formatted(name, data.columns, connector, table);
  }
}
