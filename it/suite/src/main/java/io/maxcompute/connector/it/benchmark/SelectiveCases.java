package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;

/** Spark queries that need a small part of their table, and the bytes that they move. */
final class SelectiveCases {
  private record Cost(double seconds, long bytes) {}

  private final Bench bench;
  private final Emulator emulator;
  private final SparkDriver spark;

  SelectiveCases(Bench bench, SparkDriver spark) {
    this.bench = bench;
    this.spark = spark;
    emulator = bench.emulator();
  }

  void pointQuery() {
    long rows = Math.round(bench.scale() * 1_000_000);
    emulator.sql(
        "CREATE TABLE accounts (id BIGINT NOT NULL, note STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.generate("accounts", "", rows, id -> List.of(id, note(id)));
    Cost cost =
        measure(
            "SELECT note FROM accounts WHERE id = " + rows / 2, Map.of(), List.of(note(rows / 2)));
    emulator.sql("DROP TABLE accounts");
    bench
        .report()
        .addLimited(
            Report.format("A point query on a Delta table of %,d rows", rows),
            cost.seconds(),
            Report.format("%,d bytes downloaded", cost.bytes()),
            "Under 1 MB",
            cost.bytes() < 1_000_000);
  }

  /**
   * The rows are sorted by their order's key, which grows evenly to six million times the scale.
   */
  void skippedBlocks(Dataset lineItems, Runnable fullRead) {
    emulator.clearRequests();
    fullRead.run();
    long all = bytesSent();
    long first = Math.round(bench.scale() * 3_000_000);
    String sql =
        "SELECT count(*), sum(hash(*)) FROM %s WHERE l_orderkey BETWEEN %s AND %s"
            .formatted(lineItems.table, first, first + first / 50);
    List<?> expected = spark.query(Script.of(emulator.options(), sql)).get(0);
    Cost cost = measure(sql, Map.of("storage.quota", "pay-as-you-go"), expected);
    bench
        .report()
        .addLimited(
            "A filter that keeps 1% of sorted rows, with `storage.quota`",
            cost.seconds(),
            Report.format("%.1f%% of %,d bytes", 100.0 * cost.bytes() / all, all),
            "Under 5%",
            cost.bytes() < 0.05 * all);
  }

  private long bytesSent() {
    return emulator.requests().stream().mapToLong(Request::responseBytes).sum();
  }

  private static String note(long id) {
    return new UUID(new SplittableRandom(id).nextLong(), id).toString();
  }

  private Cost measure(String sql, Map<String, String> options, List<?> expected) {
    Map<String, String> catalog = emulator.options();
    catalog.putAll(options);
    bench.limitsOn();
    emulator.clearRequests();
    long start = System.nanoTime();
    try {
      Bench.requireSame(sql, List.of(expected), spark.query(Script.of(catalog, sql)));
    } finally {
      bench.limitsOff();
    }
    return new Cost((System.nanoTime() - start) / 1e9, bytesSent());
  }
}
