package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write that brings several rows for one key of a Delta table. */
class DuplicateKeyTest extends StreamFixture {
  private static final String SEQUENCE = "sink.sequence-column";

  @BeforeEach
  void createDeltaTable() {
    create("d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id))");
  }

  private static void create(String definition) {
    emulator.sql("CREATE TABLE " + definition + " TBLPROPERTIES ('transactional'='true')");
  }

  private Dataset<Row> changes() {
    return spark.range(0, 1000, 1, 8).selectExpr("id % 2 AS id", "concat('v', id) AS v", "id AS n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "overwrite"})
  void theGreatestSequenceValueWinsAndWithoutOneTheJobFails(String mode) {
    insert("d", "", 1, 1);
    assertFailure(() -> append(changes().drop("n")).mode(mode).save("d"))
        .containsPattern("key id=[01]")
        .contains("demo.d", SEQUENCE);
    assertThat(stored("d")).containsExactly("1,v1");
    append(changes()).mode(mode).option(SEQUENCE, "N").save("d");
    assertThat(stored("d")).containsExactlyInAnyOrder("0,v998", "1,v999");
  }

  @Test
  void aKeysRowsMeetAfterTheSortHasSpilled() {
    String threshold = "spark.shuffle.spill.numElementsForceSpillThreshold";
    SparkEnv.get().conf().set(threshold, "100");
    try (CapturedLog log = new CapturedLog("org.apache.spark.util.collection.unsafe.sort")) {
      append(changes().selectExpr("n % 300 AS id", "v", "n")).option(SEQUENCE, "n").save("d");
      assertThat(log.text()).contains("spilling sort data");
    } finally {
      SparkEnv.get().conf().remove(threshold);
    }
    assertThat(stored("d"))
        .containsExactlyInAnyOrderElementsOf(
            sequence(700, 999).stream().map(n -> n % 300 + ",v" + n).toList());
  }

  @Test
  void onlyRowsThatDifferAtTheTopAreRefused() {
    String columns = "id, v, n, gone";
    Dataset<Row> settled =
        values(
            columns,
            """
            (1, 'a', 1, false), (1, 'b', 1, false), (1, 'top', 2, false), (1, 'top', 2, NULL),
            (2, 'unknown', NULL, false), (2, 'top', -1, false), (3, 'only', NULL, false),
            (4, 'a', 1, false), (4, 'b', 2, true), (4, 'c', 2, true), (5, 'a', 1, true), (5, 'top', 2, false)""");
    insert("d", "", 4, 5);
    append(settled).option(SEQUENCE, "n").option("sink.delete-column", "gone").save("d");
    for (String tie :
        List.of(
            "(7, 'a', 2, false), (7, 'b', 2, false), (7, 'a', 1, false)",
            "(7, 'a', NULL, false), (7, 'a', int(NULL), true)")) {
      assertFailure(
              () ->
                  append(values(columns, tie))
                      .option(SEQUENCE, "n")
                      .option("sink.delete-column", "gone")
                      .save("d"))
          .contains("key id=7", "greatest n");
    }
    assertFailure(() -> append(range(1, 1, 1)).option(SEQUENCE, "n").save("d"))
        .contains(SEQUENCE, "no such column");
    assertThat(stored("d")).containsExactlyInAnyOrder("1,top", "2,top", "3,only", "5,top");
  }

  @Test
  void keysAndValuesAreComparedAsTheTableHoldsThem() {
    create(
        "e (c CHAR(3) NOT NULL, d DECIMAL(5,2) NOT NULL, m MAP<INT,DOUBLE>, PRIMARY KEY (c, d)) PARTITIONED BY (h INT)");
    String columns = "c, d, m, h";
    append(
            values(
                columns,
                """
        ('a', '1.0', map(1, double('NaN'), 2, 2D), '01'), ('a ', '1', map(2, 2D, 1, double('NaN')), '1'),
        ('a', '2', NULL, '1'), ('a', '1', NULL, '2')"""))
        .save("e");
    assertThat(emulator.count("e")).isEqualTo(3);
    assertFailure(
            () ->
                append(values(columns, "('b', '1.0', map(1, 1D), '01'), ('b ', '1', NULL, '1')"))
                    .save("e"))
        .contains("key c=b, d=1, h=1");

    create("g (at DATETIME NOT NULL, v STRING, PRIMARY KEY (at))");
    assertFailure(
            () ->
                overwrite(
                        values(
                            "at, v",
                            "(timestamp_micros(1001), 'a'), (timestamp_micros(1002), 'b')"))
                    .save("g"))
        .contains("key at=1970-01-01T00:00:00.001Z");

    create("f (id DOUBLE NOT NULL, v STRING, PRIMARY KEY (id))");
    assertFailure(
            () ->
                append(values("id, v", "(double('NaN'), 'a'), (1D, 'b'), (double('NaN'), 'c')"))
                    .save("f"))
        .contains("key id=NaN");
  }

  @Test
  void aNewTableFollowsTheSameRuleAndADefaultServesTheTablesThatHaveItsColumn() {
    changes().createOrReplaceTempView("changes");
    String create =
        "CREATE TABLE mc.demo.x TBLPROPERTIES ('primary-key' = 'id') AS SELECT * FROM changes";
    assertFailure(() -> spark.sql(create)).contains(SEQUENCE);
    assertThat(emulator.tables()).containsExactly("d", "p", "t");
    spark.conf().set("spark.maxcompute." + SEQUENCE, "n");
    spark.sql(create);
    assertThat(stored("x")).containsExactlyInAnyOrder("0,v998,998", "1,v999,999");
    spark.sql("INSERT INTO mc.demo.d VALUES (1, 'a'), (1, 'a')");
    assertThat(stored("d")).containsExactly("1,a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "update", "complete"})
  void aMicroBatchFollowsTheSameRule(String mode) throws Exception {
    addFinishedPartition("a", 1, 4);
    Dataset<Row> input = source().load("p");
    Dataset<Row> rows =
        (mode.equals("append") ? input : input.groupBy("id", "v").count())
            .selectExpr("id % 2 AS id", "v", "id AS n");
    assertFailure(() -> drain(sink(rows.drop("n"), "d").outputMode(mode))).contains(SEQUENCE);
    assertThat(stored("d")).isEmpty();
    drain(sink(rows, "d").outputMode(mode).option(SEQUENCE, "n"));
    assertThat(stored("d")).containsExactlyInAnyOrder("0,v4", "1,v3");
  }
}
