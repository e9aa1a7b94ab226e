package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.types.DataTypes;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/**
 * One Spark and one emulator for the whole run. Each test has a session and a service of its own.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
abstract class SparkFixture {
  static final Emulator emulator = Emulator.start();
  private static final SparkSession SHARED =
      SparkSession.builder()
          // A failed task is tried once more.
          .master("local[4,2]")
          .config("spark.ui.enabled", false)
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.leafNodeDefaultParallelism", 2)
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.artifact.isolation.enabled", false)
          .config(
              "spark.sql.warehouse.dir", Path.of("target/warehouse").toAbsolutePath().toString())
          .getOrCreate();

  private static final String BULK =
      new Random(1)
          .ints(1_100_000, '!', '~')
          .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
          .toString();

  SparkSession spark;

  @BeforeEach
  void startSession() {
    spark = SHARED.newSession();
    spark.conf().set("spark.maxcompute.retry.timeout", "1 min");
    SparkSession.setActiveSession(spark);
    addCatalog("mc", emulator.options());
    emulator.sql(
        "CREATE TABLE t (id BIGINT, v STRING); CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
  }

  @AfterEach
  void resetService() throws Exception {
    for (StreamingQuery query : spark.streams().active()) {
      query.stop();
    }
    emulator.reset();
  }

  static boolean isSpark4() {
    return SHARED.version().startsWith("4");
  }

  void addCatalog(String name, Map<String, String> options) {
    spark.conf().set("spark.sql.catalog." + name, MaxComputeCatalog.class.getName());
    options.forEach(
        (key, value) -> spark.conf().set("spark.sql.catalog." + name + "." + key, value));
  }

  DataFrameReader reader() {
    return spark.read().format("maxcompute").options(emulator.options());
  }

  static DataFrameWriter<Row> append(Dataset<Row> data) {
    return data.write().format("maxcompute").options(emulator.options()).mode("append");
  }

  static DataFrameWriter<Row> overwrite(Dataset<Row> data) {
    return append(data).mode("overwrite");
  }

  /** Rows for table t with the ids {@code first} to {@code last}. */
  Dataset<Row> range(long first, long last, int tasks) {
    return spark.range(first, last + 1, 1, tasks).selectExpr("id", "concat('v', id) AS v");
  }

  /** Makes each row too large to travel with its task's result, so that the task sends a block. */
  static Dataset<Row> bulky(Dataset<Row> rows) {
    return rows.withColumn("v", bulk());
  }

  static Column bulk() {
    return functions.udf((UDF0<String>) () -> BULK, DataTypes.StringType).apply();
  }

  Dataset<Row> values(String columns, String rows) {
    return spark.sql("SELECT * FROM VALUES " + rows + " AS given(" + columns + ")");
  }

  static void insert(String table, String partition, long first, long last) {
    emulator.insert(
        table,
        partition,
        LongStream.rangeClosed(first, last).mapToObj(id -> row(id, "v" + id)).toList());
  }

  static List<Long> sequence(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }

  /** The first column of a table as the service holds it, sorted. */
  static List<Long> storedIds(String table) {
    return emulator.rows(table).stream().map(values -> (Long) values.get(0)).sorted().toList();
  }

  static List<Long> ids(Dataset<Row> data) {
    return data.collectAsList().stream().map(values -> values.<Long>getAs("id")).sorted().toList();
  }

  /** Each row as its values with commas between them. */
  static List<String> lines(Dataset<Row> data) {
    return data.collectAsList().stream().map(values -> values.mkString(",")).toList();
  }

  List<String> sql(String statement) {
    return lines(spark.sql(statement));
  }

  static List<String> stored(String table) {
    return emulator.rows(table).stream()
        .map(values -> values.stream().map(String::valueOf).collect(Collectors.joining(",")))
        .toList();
  }

  static List<String> openedPartitions() {
    return emulator.requests(Operation.CREATE_DOWNLOAD).stream().map(Request::partition).toList();
  }

  /** Asserts that the work fails, and then on the messages of the failure and its causes. */
  static AbstractStringAssert<?> assertFailure(ThrowingCallable work) {
    Throwable failure = catchThrowable(work);
    assertThat(failure).as("the failure").isNotNull();
    return assertThat(messages(failure));
  }

  static String messages(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .map(Throwable::toString)
        .collect(Collectors.joining("\n"));
  }

  static void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    while (!condition.getAsBoolean()) {
      assertThat(System.nanoTime() - deadline).as("time spent waiting until " + what).isNegative();
      Thread.sleep(20);
    }
  }

  /**
   * Runs the work on another thread, in a job group that {@link #cancelJobs} ends without an
   * interrupt.
   */
  CompletableFuture<Void> inBackground(Runnable work) {
    return CompletableFuture.runAsync(
        () -> {
          SparkSession.setActiveSession(spark);
          spark.sparkContext().setJobGroup("background", "", false);
          work.run();
        },
        task -> new Thread(task).start());
  }

  void cancelJobs() {
    spark.sparkContext().cancelJobGroup("background");
  }
}
