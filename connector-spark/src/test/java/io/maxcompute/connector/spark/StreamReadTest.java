package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.junit.jupiter.api.Test;

class StreamReadTest extends StreamFixture {
  private DataStreamWriter<Row> copy(DataStreamReader source) {
    return sink(source.load("p").drop("ds"), "t");
  }

  @Test
  void waitsUntilAPartitionIsFilledAndQuiet() throws Exception {
    emulator.addPartitions("p", List.of("ds=b"));
    emulator.clock().advance(Duration.ofHours(1));
    StreamingQuery query = copy(source()).start();
    awaitTwoMoreListings();
    insert("p", "ds=b", 1, 2);
    awaitTwoMoreListings();
    insert("p", "ds=b", 3, 3);
    assertThat(stored("t")).isEmpty();

    emulator.clock().advance(Duration.ofMinutes(6));
    await("the rows arrive", () -> emulator.count("t") > 0);
    awaitTwoMoreListings();

    assertThat(storedIds("t")).isEqualTo(sequence(1, 3));
    assertThat(query.isActive()).isTrue();
  }

  /** Row n happens in hour n. Spark drops a row that is older than its watermark. */
  @Test
  void underACapAWatermarkMakesNoRowLate() throws Exception {
    emulator.sql("CREATE TABLE sold (id BIGINT) PARTITIONED BY (shop STRING, ds STRING)");
    for (int day = 1; day <= 2; day++) {
      for (int shop = 1; shop <= 4; shop++) {
        emulator.insert(
            "sold", "shop=%d,ds=2026010%d".formatted(shop, day), List.of(row(day * 24 - shop)));
      }
    }
    emulator.clock().advance(Duration.ofHours(1));
    spark.conf().set("spark.sql.shuffle.partitions", 1);
    Dataset<Row> once =
        source()
            .option("scan.max-partitions-per-trigger", 1)
            .load("sold")
            .selectExpr("id", "timestamp_seconds(id * 3600) AS at")
            .withWatermark("at", "0 seconds")
            .dropDuplicates("at");
    spark.conf().set("spark.sql.streaming.noDataMicroBatches.enabled", false);

    StreamingQuery query = drain(sink(once.selectExpr("id", "'' AS v"), "t"));

    assertThat(storedIds("t")).containsExactly(20L, 21L, 22L, 23L, 44L, 45L, 46L, 47L);
    assertThat(query.recentProgress())
        .extracting(StreamingQueryProgress::numInputRows)
        .containsExactly(4L, 4L);

    emulator.insert("sold", "shop=5,ds=20260101", List.of(row(19)));
    emulator.clock().advance(Duration.ofHours(1));
    try (CapturedLog log = new CapturedLog()) {
      drain(sink(once.selectExpr("id", "'' AS v"), "t"));
      assertThat(log.text())
          .contains("Partition shop=5,ds=20260101 of demo.sold became ready after");
    }
  }

  private static void awaitTwoMoreListings() throws InterruptedException {
    int before = emulator.requests(Operation.LIST_PARTITIONS).size();
    await(
        "the stream looks again",
        () -> emulator.requests(Operation.LIST_PARTITIONS).size() >= before + 2);
  }

  @Test
  void takesWhatIsAvailableUnderACapAndALateEarlierPartitionAfterARestart() throws Exception {
    addFinishedPartition("a", 0, 0);
    addFinishedPartition("c", 1, 2);
    addFinishedPartition("d", 3, 3);
    addFinishedPartition("e", 4, 4);
    insert("p", "ds=f", 9, 9);
    DataStreamReader source =
        source()
            .option("scan.start-partition", "ds=b")
            .option("scan.max-partitions-per-trigger", 2);

    StreamingQueryProgress[] progress;
    try (CapturedLog log = new CapturedLog()) {
      progress = drain(copy(source)).recentProgress();
      assertThat(log.text())
          .containsOnlyOnce("leaves out 1 of the partitions of demo.p")
          .contains("scan.quiet-period");
    }
    assertThat(progress).extracting(StreamingQueryProgress::numInputRows).containsExactly(3L, 1L);
    assertThat(progress[0].sources()[0].metrics())
        .containsEntry("unreadPartitions", "1")
        .containsEntry("unreadyPartitions", "1")
        .hasEntrySatisfying(
            "oldestUnreadMillis", age -> assertThat(Long.parseLong(age)).isPositive());
    assertThat(progress[1].sources()[0].metrics()).containsEntry("oldestUnreadMillis", "0");

    addFinishedPartition("b", 5, 5);
    drain(copy(source));
    assertThat(storedIds("t")).isEqualTo(sequence(1, 5));
  }

  @Test
  void rowsThatArriveAfterTheReadStopTheStream() throws Exception {
    addFinishedPartition("a", 1, 1);
    drain(copy(source()));
    insert("p", "ds=a", 2, 2);
    emulator.clock().advance(Duration.ofMinutes(1));

    assertFailure(() -> drain(copy(source()))).contains("ds=a has changed", "scan.late-rows=skip");
    forgetThatSparkFinished(0);
    assertFailure(() -> drain(copy(source()))).contains("Cannot replay", "ds=a");

    addFinishedPartition("b", 3, 3);
    drain(copy(source().option("scan.late-rows", "skip")));
    assertThat(storedIds("t")).containsExactly(1L, 3L);
  }

  @Test
  void refusesATableWithoutPartitions() {
    assertFailure(() -> drain(sink(source().load("t"), "t"))).contains("demo.t as a stream");
  }
}
