package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.time.Duration;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamWriteTest extends StreamFixture {
  @BeforeEach
  void createTarget() {
    emulator.sql("CREATE TABLE q LIKE p");
    addFinishedPartition("a", 1, 2);
    addFinishedPartition("b", 3, 3);
  }

  private DataStreamWriter<Row> copy() {
    return sink(source().load("p"), "q");
  }

  private void failToCommit(String partitions) {
    Rule refusal =
        emulator
            .faults()
            .on(Operation.COMMIT_UPLOAD)
            .when(request -> request.partition().matches(partitions))
            .inject(Fault.error(403, "NoPermission"));
    assertFailure(() -> drain(copy())).contains("NoPermission");
    refusal.remove();
  }

  @Test
  void streamsBetweenCatalogTablesWithTheSessionsCheckpointLocation() throws Exception {
    spark.conf().set("spark.sql.streaming.checkpointLocation", checkpoint.toString());
    spark
        .readStream()
        .table("mc.demo.p")
        .writeStream()
        .queryName("copy")
        .trigger(Trigger.AvailableNow())
        .toTable("mc.demo.q")
        .awaitTermination();

    assertThat(stored("q")).containsExactly("1,v1,a", "2,v2,a", "3,v3,b");
  }

  @Test
  void writesAStaticPartitionAndGoesOnWhenAColumnIsAdded() throws Exception {
    sink(source().load("p").drop("ds"), "q").option("partition", "ds=z").start();
    await("the first batch is in", () -> emulator.count("q") == 3);
    emulator.sql("ALTER TABLE q ADD COLUMNS (c BIGINT)");
    addFinishedPartition("c", 4, 4);
    await("the second batch is in", () -> emulator.count("q") == 4);

    assertThat(stored("q"))
        .containsExactlyInAnyOrder("1,v1,null,z", "2,v2,null,z", "3,v3,null,z", "4,v4,null,z");
  }

  @ParameterizedTest
  @CsvSource({"ds=., 0", "ds=b, 2"})
  void aRestartBeforeOrAmongTheCommitsPublishesEveryRowOnce(String refused, long published)
      throws Exception {
    failToCommit(refused);
    await("the other commits have ended", () -> emulator.count("q") == published);

    drain(copy());

    assertThat(storedIds("q")).isEqualTo(sequence(1, 3));
  }

  @Test
  void aPublishedBatchIsNotRepeatedEvenADayLater() throws Exception {
    drain(copy());
    forgetThatSparkFinished(0);
    emulator.clock().advance(Duration.ofHours(25));

    drain(copy());

    assertThat(checkpoint.resolve("commits/0")).exists();
    assertThat(storedIds("q")).isEqualTo(sequence(1, 3));
  }

  @Test
  void anExpiredSessionStopsTheStreamUnlessItIsSkipped() throws Exception {
    failToCommit("ds=.");
    emulator.clock().advance(Duration.ofHours(25));

    assertFailure(() -> drain(copy()))
        .contains(
            "demo.q partition ds=a",
            "2 rows",
            "sink.unknown-session=skip",
            emulator.requests(Operation.COMMIT_UPLOAD).get(0).params().get("uploadid"));

    addFinishedPartition("c", 4, 4);
    drain(copy().option("sink.unknown-session", "skip"));
    assertThat(storedIds("q")).containsExactly(4L);
  }

  @Test
  void updateModeUpsertsIntoADeltaTableAndIsRefusedByAnother() throws Exception {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    Dataset<Row> changes =
        source()
            .option("scan.max-partitions-per-trigger", 1)
            .load("p")
            .selectExpr("id % 2 AS id", "v");

    assertFailure(() -> drain(sink(changes, "t").outputMode("update"))).contains("Update mode");
    drain(sink(changes, "d").outputMode("update"));
    forgetThatSparkFinished(1);
    drain(sink(changes, "d").outputMode("update"));

    assertThat(stored("d")).containsExactlyInAnyOrder("0,v2", "1,v3");
  }

  @Test
  void completeModeOverwrites() throws Exception {
    spark.conf().unset("spark.sql.streaming.checkpointFileManagerClass");
    Dataset<Row> total =
        source()
            .option("scan.max-partitions-per-trigger", 1)
            .load("p")
            .selectExpr("count(*) AS id", "max(v) AS v");
    drain(sink(total, "t").outputMode("complete"));

    assertThat(stored("t")).containsExactly("3,v3");
  }
}
