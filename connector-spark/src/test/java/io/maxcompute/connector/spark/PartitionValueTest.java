package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.store.Behaviour;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Partitions are matched by their values, whatever text they are stored under. */
class PartitionValueTest extends SparkFixture {
  @BeforeEach
  void storeOneValueUnderTwoNames() {
    emulator.sql("CREATE TABLE h (id BIGINT, v STRING) PARTITIONED BY (hh BIGINT)");
    insert("h", "hh=01", 1, 1);
    insert("h", "hh=1", 2, 2);
    insert("h", "hh=02", 3, 3);
    emulator.clock().advance(Duration.ofMinutes(1));
    spark.sql("USE mc.demo");
  }

  @Test
  void readsFindEverySpelling() {
    assertThat(ids(spark.sql("SELECT id FROM h WHERE hh = 1"))).containsExactly(1L, 2L);
    assertThat(ids(reader().option("partition", "hh=001").load("h"))).containsExactly(1L, 2L);
    assertThat(sql("SELECT hh, count(*) FROM h GROUP BY hh"))
        .containsExactlyInAnyOrder("1,2", "2,1");
    assertThat(sql("SHOW PARTITIONS h")).containsExactly("hh=1", "hh=2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      INSERT OVERWRITE h PARTITION (hh = 1) VALUES (9, 'x') | [3, 9]
      ALTER TABLE h DROP PARTITION (hh = 1)                 | [3]
      TRUNCATE TABLE h PARTITION (hh = 2)                   | [1, 2]
      """)
  void changesReachEverySpelling(String statement, String left) {
    spark.sql(statement);
    assertThat(storedIds("h")).hasToString(left);
  }

  @Test
  void textInAnIntegerKeyFailsOnlyTheReadsOfItsPartition() {
    insert("h", "hh=late", 4, 4);
    for (String condition : List.of("hh = 2", "hh IN (2, 5)", "hh > 1")) {
      assertThat(sql("SELECT * FROM h WHERE " + condition)).containsExactly("3,v3,2");
    }
    assertFailure(() -> sql("SELECT * FROM h")).contains("'late'");
    assertFailure(() -> sql("SELECT id FROM h WHERE hh IS NULL")).contains("'late'");
  }

  @Test
  void aDoneMarkerIsNoDataButCanBeDropped() {
    append(range(1, 1, 1))
        .option("partition", "ds=20260102")
        .option("sink.done-marker", true)
        .save("p");
    spark.conf().set("spark.sql.ansi.enabled", true);
    emulator.clearRequests();
    assertThat(sql("SELECT id FROM p WHERE CAST(ds AS INT) > 20260101")).containsExactly("1");
    assertThat(openedPartitions()).hasSize(1);
    emulator.addPartitions("p", List.of("ds=gone", "ds=gone.done"));
    spark.sql("ALTER TABLE p DROP PARTITION (ds = 'gone')");
    assertThat(emulator.partitions("p")).doesNotContain("ds=gone", "ds=gone.done");
    spark.sql("ALTER TABLE p DROP PARTITION (ds = '20260102.done')");
    assertThat(emulator.partitions("p")).containsExactly("ds=20260102");
  }

  @Test
  void maxPtGoesByRowsWhileSizesLag() {
    insert("p", "ds=a", 1, 1);
    emulator.behaviour().statistics(Behaviour.Statistics.LAGGING);
    insert("p", "ds=b", 2, 2);
    assertThat(sql("SELECT max_pt('p')")).containsExactly("b");
  }
}
