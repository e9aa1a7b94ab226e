package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An upsert into one partition of 16 buckets, from two Spark tasks and from two threads of the SDK.
 */
final class UpsertCase {
  private static final int ROWS = 400_000;

  private UpsertCase() {}

  static void run(Bench bench) throws IOException {
    long rows = (long) (ROWS * bench.scale());
    List<String> tables = List.of("upserts_by_connector", "upserts_by_sdk");
    for (String table : tables) {
      bench
          .emulator()
          .sql(
              "CREATE TABLE %s (id BIGINT NOT NULL, n BIGINT, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='16')"
                  .formatted(table));
    }
    // The same rows as Sdk.upsert makes.
    Script input =
        Script.of(
            Map.of(),
            "SELECT id, id * 7 AS n, repeat(CAST(id * 2654435761 AS STRING), 6) AS v FROM range(0, %d, 1, 2)"
                .formatted(rows));
    bench.emulator().limits().latency(Duration.ofMillis(30)).streamRate(10 << 20);
    try (Remote<SparkDriver> spark =
            Drivers.spark(bench.launcher("upsert"), bench.spark(), "local[2]");
        Remote<Direct> sdk = DirectCases.start(bench)) {
      List<Side> sides =
          List.of(
              Side.connector(
                  () ->
                      spark
                          .get()
                          .save(input, "maxcompute", "append", Map.of("table", tables.get(0)))),
              new Side(
                  "SDK upsert streams on two threads",
                  1,
                  () -> sdk.get().upsertWithSdk(tables.get(1), rows)));
      sides.forEach(Side::repeat);
      Bench.requireSame(
          "The SDK",
          true,
          Set.copyOf(bench.emulator().rows(tables.get(0)))
              .equals(Set.copyOf(bench.emulator().rows(tables.get(1)))));
      bench.compare(
          "Spark upsert into 16 buckets, at 10 MB/s each",
          rows,
          () -> spark.cpuNanos() + sdk.cpuNanos(),
          sides);
      bench.profile("upsert", spark, sides.get(0)::repeat);
    } finally {
      bench.limitsOff();
      tables.forEach(table -> bench.emulator().sql("DROP TABLE " + table));
    }
  }
}
