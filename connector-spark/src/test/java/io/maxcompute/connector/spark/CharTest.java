package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CHAR and VARCHAR mean what they mean in a Parquet table. */
class CharTest extends StreamFixture {
  private static final String COLUMNS =
      " (id BIGINT, c CHAR(3), wide CHAR(5), v VARCHAR(3), s STRUCT<c: CHAR(2)>, a ARRAY<CHAR(2)>, k CHAR(3))";
  private static final String ROWS =
      """
       VALUES (1, 'a', 'a', 'a', struct('x'), array('x', NULL), 'a'),
        (2, 'abc  ', 'ab', 'ab    ', NULL, array('yz'), 'abc'),
        (3, NULL, '', 'a ', struct('yz'), NULL, 'b ')""";
  private static final List<String> CONDITIONS =
      List.of(
          "c = 'a'",
          "c <=> 'a    '",
          "c <> 'a'",
          "c > 'a'",
          "c <= 'a'",
          "c IN ('a', 'abc ')",
          "c BETWEEN 'a' AND 'a'",
          "c LIKE 'a'",
          "c = wide",
          "c = v",
          "v = 'a'",
          "s.c = 'x'",
          "a[0] = 'x'",
          "k = c",
          "k = 'a'",
          "k IN ('b', 'abc')",
          "k > 'a'",
          "length(k) = 3");

  @Test
  void queriesGiveWhatParquetGives(@TempDir Path files) {
    spark.sql(
        "CREATE TABLE own%s USING parquet PARTITIONED BY (k) LOCATION '%s'"
            .formatted(COLUMNS, files));
    try {
      spark.sql("CREATE TABLE mc.demo.x" + COLUMNS + " PARTITIONED BY (k)");
      spark.sql("INSERT INTO own " + ROWS);
      spark.sql("INSERT INTO mc.demo.x " + ROWS);
      reader().load("x").createOrReplaceTempView("loaded");
      for (String query :
          List.of(
              "SELECT *, " + String.join(", ", CONDITIONS) + " FROM $t",
              "SELECT id FROM $t WHERE k = 'a' AND c = 'a'",
              "SELECT k, count(*) FROM $t WHERE k IN ('b', 'abc') GROUP BY k",
              "SELECT l.id, r.id FROM $t l JOIN $t r ON l.k = r.wide")) {
        List<String> expected = sql(query.replace("$t", "own"));
        assertThat(expected).isNotEmpty();
        for (String table : List.of("mc.demo.x", "loaded")) {
          assertThat(sql(query.replace("$t", table)))
              .as(query)
              .containsExactlyInAnyOrderElementsOf(expected);
        }
      }
    } finally {
      spark.sql("DROP TABLE own");
    }
  }

  @Test
  void aPartitionIsTheSameWithOrWithoutItsPadding() throws Exception {
    emulator.sql("CREATE TABLE x (c CHAR(3)) PARTITIONED BY (k CHAR(3))");
    append(values("c, k", "('a    ', 'a'), ('b', 'b ')")).save("x");
    spark.sql("INSERT OVERWRITE mc.demo.x PARTITION (k = 'b') VALUES ('c')");
    spark.sql("ALTER TABLE mc.demo.x ADD PARTITION (k = 'd') PARTITION (k = 'e')");
    spark.sql("ALTER TABLE mc.demo.x DROP PARTITION (k = 'd')");
    assertThat(emulator.partitions("x")).map(String::strip).containsExactly("k=a", "k=b", "k=e");
    assertThat(sql("SELECT * FROM mc.demo.x")).containsExactlyInAnyOrder("a  ,a  ", "c  ,b  ");
    // The word makes the table waive one of Spark's tests, which must not be this one.
    assertFailure(() -> spark.sql("INSERT INTO mc.demo.x VALUES ('merge', 'a')"))
        .contains("EXCEED_LIMIT_LENGTH");

    emulator.clock().advance(Duration.ofHours(1));
    Dataset<Row> stream = spark.readStream().table("mc.demo.x").where("c = 'a' AND k = 'a'");
    drain(sink(stream.selectExpr("1L AS id", "k AS v"), "t"));
    assertThat(stored("t")).containsExactly("1,a  ");
  }
}
