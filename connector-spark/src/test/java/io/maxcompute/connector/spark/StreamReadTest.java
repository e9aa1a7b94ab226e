package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.api.java.function.VoidFunction2;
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

  @Test
  void underACapADateGoesWholeAndInOrderWhicheverKeyItIs() throws Exception {
    emulator.sql("CREATE TABLE regional (id BIGINT) PARTITIONED BY (region STRING, ds STRING)");
    for (String partition :
        List.of("a,ds=20260101", "a,ds=20260102", "b,ds=20260101", "b,ds=20260102")) {
      emulator.insert("regional", "region=" + partition, List.of(List.of(1)));
      emulator.addPartitions("regional", List.of("region=" + partition + ".done"));
    }
    List<String> batches = new CopyOnWriteArrayList<>();

    drain(
        source()
            .option("scan.max-partitions-per-trigger", 3)
            .load("regional")
            .select("ds")
            .writeStream()
            .option("checkpointLocation", checkpoint.toString())
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>)
                    (rows, id) -> batches.add(String.join(" ", lines(rows)))));

    assertThat(batches).containsExactly("20260101 20260101", "20260102 20260102");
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

    assertThat(drain(copy(source)).recentProgress())
        .extracting(StreamingQueryProgress::numInputRows)
        .containsExactly(3L, 1L);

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
