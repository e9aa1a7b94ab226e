package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a micro-batch spends sessions and blocks, and what the options of streams do in Spark. */
class MicroBatchTest extends StreamFixture {
  @BeforeEach
  void createTarget() {
    emulator.sql("CREATE TABLE q LIKE p");
  }

  private static List<String> markers() {
    return emulator.partitions("q").stream().filter(name -> name.endsWith(".done")).toList();
  }

  /** Sixty rows from twenty tasks into two partitions. Rows 1 to 3 are large. */
  private Dataset<Row> mixed() {
    addFinishedPartition("a", 1, 60);
    Dataset<Row> rows =
        source().load("p").repartition(20).selectExpr("id", "v", "string(id % 2) AS ds");
    return rows.withColumn(
        "v", functions.when(rows.col("id").leq(3), bulk()).otherwise(rows.col("v")));
  }

  @Test
  void smallAndLargeOutputsOfAPartitionShareOneSession() throws Exception {
    Map<String, String> metrics = drain(sink(mixed(), "q")).lastProgress().sink().metrics();

    assertThat(metrics)
        .containsEntry("sessions", "2")
        .containsEntry("blocks", "" + emulator.requests(Operation.WRITE_BLOCK).size())
        .hasEntrySatisfying(
            "spooledBytes",
            bytes -> assertThat(Long.parseLong(bytes)).isBetween(3_000_000L, 4_000_000L));
    assertThat(storedIds("q")).isEqualTo(sequence(1, 60));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(2);
    assertThat(emulator.requests(Operation.COMMIT_UPLOAD)).hasSize(2);
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSizeBetween(4, 5);
  }

  @Test
  void theBlockOfAFailedAttemptIsEmptiedBeforeTheCommit() throws Exception {
    Rule lost =
        emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.drop().afterApplying());

    drain(sink(mixed(), "q").option("retry.timeout", "0s"));

    assertThat(lost.hits()).isOne();
    assertThat(storedIds("q")).isEqualTo(sequence(1, 60));
  }

  @Test
  void aRefusedSessionReachesTheTaskAsItsError() {
    emulator.faults().on(Operation.CREATE_UPLOAD).inject(Fault.error(403, "NoPermission"));

    assertFailure(() -> drain(sink(mixed(), "q"))).contains("NoPermission", "demo.q", "request id");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMarkerFollowsTheWatermarkAndItsRowsAcrossRestarts(boolean upserts) throws Exception {
    if (upserts) {
      emulator.sql(
          """
          DROP TABLE q;
          CREATE TABLE q (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)
            TBLPROPERTIES ('transactional'='true')""");
    }
    // Row n happens at noon of day n.
    Supplier<DataStreamWriter<Row>> days =
        () ->
            sink(
                    source()
                        .load("p")
                        .selectExpr("id", "v", "make_timestamp(2026, 1, int(id), 12, 0, 0) AS at")
                        .withWatermark("at", "1 hour")
                        .selectExpr("id", "v", "date_format(at, 'yyyyMMdd') AS ds"),
                    "q")
                .option("sink.done-marker", true)
                .option("sink.partition-commit.delay", "1 d");
    addFinishedPartition("a", 1, 2);
    assertThat(drain(days.get()).lastProgress().sink().metrics())
        .containsEntry("sessions", "2")
        .containsEntry("unmarkedPartitions", "2");
    assertThat(markers()).isEmpty();

    addFinishedPartition("b", 1, 3);
    Rule refusal =
        emulator
            .faults()
            .on(upserts ? Operation.COMMIT_UPSERT : Operation.COMMIT_UPLOAD)
            .inject(Fault.error(403, "NoPermission"));
    assertFailure(() -> drain(days.get())).contains("NoPermission");
    assertThat(markers()).isEmpty();

    refusal.remove();
    addFinishedPartition("c", 4, 4);
    drain(days.get());
    assertThat(markers()).containsExactly("ds=20260101.done", "ds=20260102.done");
    assertThat(storedIds("q"))
        .isEqualTo(upserts ? sequence(1, 4) : List.of(1L, 1L, 2L, 2L, 3L, 4L));
  }

  @Test
  void streamUploadTakesNoSessionAndNullsGetTheirPartition() throws Exception {
    addFinishedPartition("a", 1, 3);

    drain(
        sink(source().load("p").selectExpr("id", "v", "elt(int(id), NULL, '', 'x') AS ds"), "q")
            .option("sink.delivery-guarantee", "at-least-once")
            .option("sink.null-partition", "none"));

    assertThat(stored("q")).containsExactlyInAnyOrder("1,v1,none", "2,v2,none", "3,v3,x");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).isEmpty();
  }

  @Test
  void aDirectOverwriteKeepsEveryRowThatMeansTheNullPartition() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 7);

    overwrite(values("id, v, ds", "(1, 'a', NULL), (2, 'b', ''), (3, 'c', 'none')"))
        .option("sink.mode", "direct")
        .option("sink.null-partition", "none")
        .save("q");

    assertThat(stored("q")).containsExactlyInAnyOrder("1,a,none", "2,b,none", "3,c,none");
  }
}
