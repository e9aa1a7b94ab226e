package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.TimeZone;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UpsertTest extends SparkFixture {
  private static final String DELTA =
      " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='16')";

  @BeforeEach
  void createDeltaTable() {
    emulator.sql("CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id))" + DELTA);
  }

  @Test
  void anAppendUpsertsThroughOneSession() {
    append(range(1, 3, 3)).save("d");
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);
    spark.sql("INSERT INTO mc.demo.d VALUES (2, 'new'), (4, 'v4')");

    assertThat(sql("SELECT * FROM mc.demo.d"))
        .containsExactlyInAnyOrder("1,v1", "2,new", "3,v3", "4,v4");
  }

  @Test
  void tasksShareTheSessionAndEachBucketHasOneWriter() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 4);
    emulator
        .faults()
        .on(Operation.WRITE_UPSERT)
        .nth(2)
        .inject(Fault.error(400, "InvalidArgument").afterApplying());

    append(range(1, 500, 3)).save("d");

    assertThat(storedIds("d")).isEqualTo(sequence(1, 500));
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);
    assertThat(emulator.requests(Operation.COMMIT_UPSERT)).hasSize(1);
    // One request for each bucket, and again for those of the one task that failed.
    assertThat(emulator.requests(Operation.WRITE_UPSERT)).hasSizeBetween(17, 24);
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void aColumnMarksDeletesInDynamicPartitions() {
    emulator.sql(
        "CREATE TABLE e (id BIGINT NOT NULL, v STRING NOT NULL, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)"
            + DELTA);
    insert("e", "ds=a", 1, 2);
    Dataset<Row> changes =
        values(
            "id, v, ds, gone",
            "(1, NULL, 'a', true), (1, 'x', 'b', NULL), (2, 'y', 'a', false), (3, 'z', 'b', false)");

    append(changes).option("sink.delete-column", "GONE").save("e");

    assertThat(stored("e")).containsExactlyInAnyOrder("2,y,a", "1,x,b", "3,z,b");
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(2);
    assertFailure(() -> append(changes.drop("gone")).option("sink.delete-column", "gone").save("e"))
        .contains("no such BOOLEAN column");
    assertFailure(() -> append(changes).option("sink.delete-column", "gone").save("p"))
        .contains("'sink.delete-column' does not apply");
  }

  @Test
  void aDateKeyFindsItsRowFromAnyJvmZone() {
    emulator.sql("CREATE TABLE e (day DATE NOT NULL, v STRING, PRIMARY KEY (day))" + DELTA);
    TimeZone zone = TimeZone.getDefault();
    try {
      for (String id : List.of("UTC", "Asia/Shanghai")) {
        TimeZone.setDefault(TimeZone.getTimeZone(id));
        append(values("day, v", "(DATE'2024-01-01', '" + id + "')")).save("e");
      }
    } finally {
      TimeZone.setDefault(zone);
    }

    assertThat(stored("e")).containsExactly("2024-01-01,Asia/Shanghai");
  }

  @Test
  void aFailedUpsertChangesNothingAndAnOverwriteReplaces() {
    insert("d", "", 1, 2);

    assertFailure(() -> append(values("id, v", "(1, 'new'), (NULL, 'x')")).save("d"))
        .contains("column id", "NULL");
    assertThat(stored("d")).containsExactlyInAnyOrder("1,v1", "2,v2");

    overwrite(range(3, 3, 1)).save("d");
    assertThat(stored("d")).containsExactly("3,v3");
  }
}
