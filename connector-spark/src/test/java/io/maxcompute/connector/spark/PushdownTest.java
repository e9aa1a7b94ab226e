package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PushdownTest extends SparkFixture {
  @BeforeEach
  void fillThreePartitions() {
    insert("p", "ds=20260101", 1, 2);
    insert("p", "ds=20260102", 3, 4);
    insert("p", "ds=20260203", 5, 6);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ds = '20260102'                                           | 3 4     | 1
      ds > 20260101                                             | 3 4 5 6 | 2
      month(to_date(ds, 'yyyyMMdd')) = 2 AND id > 5             | 6       | 1
      ds LIKE '%01' AND id = 1 OR ds = '20260203' AND id = 5    | 1 5     | 2
      ds = '20260101' OR id = 6                                 | 1 2 6   | 3
      ds = mc.max_pt('p')                                       | 5 6     | 2
      """)
  void aPrunedPartitionOpensNoSession(String condition, String expected, int sessions) {
    assertThat(sql("SELECT id FROM mc.demo.p WHERE " + condition))
        .containsExactlyInAnyOrder(expected.split(" "));
    // max_pt takes one more, to count the rows.
    assertThat(openedPartitions()).hasSize(sessions);
  }

  @Test
  void aConditionThatFailsOnAPartitionIsLeftToSpark() {
    spark.conf().set("spark.sql.ansi.enabled", true);
    emulator.addPartitions("p", List.of("ds=20260101.done"));
    String query = "SELECT id FROM mc.demo.p WHERE int(ds) = 20260101";
    assertThat(sql(query)).containsExactly("1", "2");

    insert("p", "ds=oops", 7, 7);
    assertFailure(() -> sql(query)).contains("CAST_INVALID_INPUT");
  }

  @Test
  void equalityOnLeadingKeysListsOnePageOfSixtyThousandPartitions() {
    emulator.sql("CREATE TABLE m (id BIGINT) PARTITIONED BY (ds STRING, h INT)");
    emulator.addPartitions(
        "m", IntStream.range(0, 60_000).mapToObj(i -> "ds=" + i / 24 + ",h=" + i % 24).toList());
    emulator.insert("m", "ds=7,h=23", List.of(row(1)));

    assertThat(sql("SELECT * FROM mc.demo.m WHERE ds = '7' AND h > 22")).containsExactly("1,7,23");
    assertThat(emulator.requests(Operation.LIST_PARTITIONS))
        .extracting(Request::partition)
        .containsExactly("ds='7'");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJoinPrunesAtRunTime(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    emulator.insert("t", List.of(row(1, "20260102"), row(2, "20260203")));

    assertThat(
            ids(
                spark.sql(
                    "SELECT /*+ BROADCAST(t) */ p.id FROM mc.demo.p JOIN mc.demo.t ON ds = t.v WHERE t.id = 1")))
        .containsExactly(3L, 4L);
    assertThat(openedPartitions()).containsExactlyInAnyOrder("", "ds=20260102");
  }

  @Test
  void explainOpensNoSessionAndRunsNoSql() {
    emulator.sql("CREATE VIEW w AS SELECT id FROM t");

    assertThat(
            sql("EXPLAIN SELECT * FROM mc.demo.p JOIN mc.demo.w USING (id) WHERE ds < '20260102'")
                .get(0))
        .containsPattern("PartitionFilters: .*ds < '20260102'");
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD, Operation.SUBMIT_SQL)).isEmpty();
  }

  @Test
  void aLimitStopsOpeningSessionsAndDownloading() {
    assertThat(sql("SELECT id FROM mc.demo.p WHERE ds > '20260101' LIMIT 1")).containsExactly("3");
    assertThat(openedPartitions()).containsExactly("ds=20260102");
    assertThat(emulator.requests(Operation.READ))
        .extracting(read -> read.params().get("rowrange"))
        .containsExactly("(0,1)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      count(*), min(ds), max(ds) FROM mc.demo.p                  | 6,20260101,20260203
      count(*), max(ds) FROM mc.demo.p WHERE ds > '3'            | 0,null
      ds, count(*) FROM mc.demo.p WHERE ds > '3' GROUP BY ds     | ""
      count(*) + 1, count(1) FROM mc.demo.t                      | 1,0
      DISTINCT ds FROM mc.demo.p ORDER BY ds LIMIT 2             | 20260101 20260102
      max(ds), ds, count(*) FROM mc.demo.p GROUP BY ds HAVING ds LIKE '%3' | 20260203,20260203,2
      """)
  void partitionValuesAndCountsAnswerAnAggregation(String query, String expected) {
    emulator.addPartitions("p", List.of("ds=20251231", "ds=20269999"));

    assertThat(sql("EXPLAIN SELECT " + query).get(0)).contains("FromRecordCounts");
    assertThat(openedPartitions()).isEmpty();
    assertThat(String.join(" ", sql("SELECT " + query))).isEqualTo(expected);
    assertThat(emulator.requests(Operation.READ)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      count(*) FROM mc.demo.p WHERE id > 1                         | 5
      count(*) FROM (SELECT * FROM mc.demo.p LIMIT 3)              | 3
      count(*) FILTER (WHERE ds = '20260101') FROM mc.demo.p       | 2
      count(DISTINCT ds) FROM mc.demo.p                            | 3
      count(*), max(id) FROM mc.demo.p                             | 6,6
      max(ds), count(*) FROM mc.demo.p GROUP BY left(ds, 6) ORDER BY 2 | 20260203,2 20260102,4
      """)
  void otherAggregationsSeeEveryRow(String query, String expected) {
    assertThat(String.join(" ", sql("SELECT " + query))).isEqualTo(expected);
  }

  @Test
  void countsDownloadNothing() {
    assertThat(sql("SELECT count(*) FROM mc.demo.p WHERE ds < '20260201'")).containsExactly("4");
    assertThat(sql("SELECT ds, count(*) FROM mc.demo.p GROUP BY ds ORDER BY ds"))
        .containsExactly("20260101,2", "20260102,2", "20260203,2");
    assertThat(emulator.requests(Operation.READ)).isEmpty();
  }

  @Test
  void aSmallPartitionOfALargeTableIsBroadcast() {
    emulator.generate("p", "ds=large", 100_000_000, id -> row(id, "v"));
    emulator.generate("t", "", 100_000_000, id -> row(id, "v"));
    String join = "EXPLAIN SELECT * FROM mc.demo.t JOIN mc.demo.p USING (id)";

    assertThat(sql(join).get(0)).contains("SortMergeJoin");
    assertThat(sql(join + " WHERE ds = '20260101'").get(0)).contains("BroadcastHashJoin");
  }

  @Test
  void maxPtIsTheNewestPartitionWithRows() {
    emulator.addPartitions("p", List.of("ds=20270101"));

    assertThat(ids(reader().option("partition", "max_pt()").load("p"))).containsExactly(5L, 6L);
    assertThat(ids(spark.read().option("partition", "ds=max_pt()").table("mc.demo.p")))
        .containsExactly(5L, 6L);
    spark.sql("USE mc.demo");
    assertThat(sql("SELECT max_pt('demo.p')")).containsExactly("20260203");
  }
}
