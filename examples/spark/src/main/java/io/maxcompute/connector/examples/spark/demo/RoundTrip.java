package io.maxcompute.connector.examples.spark.demo;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.to_json;
import static org.apache.spark.sql.functions.xxhash64;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;

/** Writes rows to a new table, reads them back, and compares. */
final class RoundTrip {
  /** The exit code after printing why the demo failed. */
  static final int EXPLAINED = 3;

  private final Dataset<Row> source;
  private final String table;
  private final long rows;

  RoundTrip(Dataset<Row> source, String table) {
    this.source = source;
    this.table = table;
    rows = source.count();
  }

  /** The endpoint, the project and the key come from the environment. */
  static SparkSession startSpark() {
    return SparkSession.builder()
        .config("spark.sql.catalog.mc", "io.maxcompute.connector.spark.MaxComputeCatalog")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.shuffle.partitions", "4")
        .config("spark.sql.datetime.java8API.enabled", "true")
        .config("spark.sql.legacy.allowHashOnMapType", "true")
        .config("spark.sql.parquet.int96RebaseModeInRead", "CORRECTED")
        .config("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED")
        .getOrCreate();
  }

  void createTable() throws TableAlreadyExistsException {
    source.limit(0).writeTo("mc.demo." + table).create();
  }

  void write() {
    int tasks = source.javaRDD().getNumPartitions();
    timed(
        "Wrote %,d rows from " + tasks + (tasks == 1 ? " task" : " tasks"),
        () -> source.write().format("maxcompute").mode("append").save(table));
  }

  Dataset<Row> read() {
    Dataset<Row> stored = source.sparkSession().read().format("maxcompute").load(table);
    timed("Read %,d rows", () -> stored.write().format("noop").mode("append").save());
    return stored;
  }

  /** Compares every value of every row, in any order, and prints the verdict. */
  boolean check(Dataset<Row> stored) {
    // The service puts the names of nested fields in lower case.
    Column[] renamed =
        Arrays.stream(source.schema().fields())
            .map(field -> col(field.name()).cast(field.dataType().catalogString()).as(field.name()))
            .toArray(Column[]::new);
    long different =
        fingerprints(source.select(renamed), 1)
            .union(fingerprints(stored.select(renamed), -1))
            .groupBy("fingerprint")
            .agg(sum("side").as("surplus"))
            .where("surplus <> 0")
            .count();
    if (different == 0) {
      System.out.printf(Locale.ROOT, "Check passed: all %,d rows equal the source.%n", rows);
    } else {
      System.out.printf(
          Locale.ROOT,
          "Check FAILED: the source has %,d rows, and %,d rows are on one side only.%n",
          rows,
          different);
    }
    return different == 0;
  }

  /** Spark's hash skips NULLs and its JSON rounds times, so each covers for the other. */
  private static Dataset<Row> fingerprints(Dataset<Row> data, int side) {
    Column row = struct(col("*"));
    Column json = to_json(row, Map.of("ignoreNullFields", "false"));
    return data.select(xxhash64(row, json).as("fingerprint"), lit(side).as("side"));
  }

  private void timed(String what, Runnable job) {
    long start = System.nanoTime();
    job.run();
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.printf(
        Locale.ROOT, what + " in %.1f s: %,.0f rows a second.%n", rows, seconds, rows / seconds);
  }
}
