package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StorageApiTest extends StreamFixture {
  @BeforeEach
  void useTheQuota() {
    spark.conf().set("spark.maxcompute.storage.quota", "pay-as-you-go");
    emulator.behaviour().storage().blockRows(10).blocksPerSplit(2);
    insert("p", "ds=a", 1, 50);
    insert("p", "ds=b", 51, 100);
  }

  @AfterEach
  void nothingElseWasRead() {
    assertThat(emulator.requests(Operation.SUBMIT_SQL, Operation.CREATE_DOWNLOAD)).isEmpty();
  }

  @Test
  void thePlanShowsTheFilterAndTheMetricsWhatItSkipped() {
    Dataset<Row> rows = spark.sql("SELECT ds, id FROM mc.p WHERE id IN (7, 77)");
    SparkPlan plan = rows.queryExecution().executedPlan();
    assertThat(plan.toString()).contains("Transport: Storage API", "Sends: `id` in (7, 77)");
    assertThat(emulator.requests(Operation.CREATE_STORAGE_SESSION)).isEmpty();

    assertThat(lines(rows)).containsExactly("a,7", "b,77");
    assertThat(
            Stream.of("plannedRows", "tunnelRows")
                .map(name -> plan.collectLeaves().head().metrics().apply(name).value()))
        .containsExactly(100L, 20L);
  }

  @Test
  void countsComeFromSessionsUnlessTheTableHasAKey() {
    assertThat(sql("SELECT ds, count(*) FROM mc.p GROUP BY ds"))
        .containsExactlyInAnyOrder("a,50", "b,50");
    assertThat(emulator.requests(Operation.READ_STORAGE)).isEmpty();

    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, at TIMESTAMP, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert(
        "d", List.of(row(1, Instant.parse("9999-01-01T00:00:00.123456789Z")), row(2, null)));
    assertThat(sql("SELECT count(*) FROM mc.d")).containsExactly("2");
    assertThat(sql("SELECT at FROM mc.d WHERE id = 1"))
        .containsExactly("9999-01-01T00:00:00.123456Z");
  }

  @Test
  void aStreamReadsEachPartition() throws Exception {
    emulator.addPartitions("p", List.of("ds=a.done"));

    spark
        .readStream()
        .format("maxcompute")
        .options(emulator.options())
        .load("p")
        .writeStream()
        .format("memory")
        .queryName("seen")
        .trigger(Trigger.AvailableNow())
        .option("checkpointLocation", checkpoint.toString())
        .start()
        .awaitTermination();

    assertThat(ids(spark.table("seen").where("ds = 'a'"))).isEqualTo(sequence(1, 50));
  }
}
