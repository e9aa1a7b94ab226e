package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs with more partitions or tasks than the service's rates allow, held to their requests. */
class ServiceLimitsTest extends SparkFixture {
  private static final int DAYS = 250;

  /** One row in each of the partitions 1001 to 1250, and an empty partition at each end. */
  private static void fillDays() {
    for (int day = 1; day <= DAYS; day++) {
      insert("p", "ds=" + (1000 + day), day, day);
    }
    emulator.addPartitions("p", List.of("ds=1000", "ds=2000"));
  }

  private static void assertNoSqlAndNoWait() {
    assertThat(emulator.requests(Operation.SUBMIT_SQL)).isEmpty();
    assertThat(emulator.requests()).extracting(Request::status).doesNotContain(429);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      min(ds), max(ds) FROM mc.demo.p                                              | 1001,1250 | 4
      id FROM mc.demo.p WHERE ds = (SELECT max(ds) FROM mc.demo.p)                 | 250       | 3
      id FROM mc.demo.p WHERE ds = (SELECT max(ds) FROM mc.demo.p WHERE ds < 1100) | 99        | 2
      id FROM mc.demo.p WHERE ds = (SELECT max(ds) FROM mc.demo.p WHERE ds > 3000) | ""        | 0
      sum(id) FROM mc.demo.p WHERE int(ds) >= (SELECT int(max(ds)) - 1 FROM mc.demo.p) AND id > 0 | 499 | 5
      id FROM mc.demo.p WHERE id % 2 = 0 LIMIT 2                                   | 2 4       | 8
      """)
  void aQueryThatNeedsFewPartitionsOpensFew(String query, String expected, int sessions) {
    fillDays();

    assertThat(String.join(" ", sql("SELECT " + query))).isEqualTo(expected);
    assertThat(openedPartitions()).hasSizeLessThanOrEqualTo(sessions);
    assertNoSqlAndNoWait();
  }

  @Test
  void thePlanSaysWhenALimitKeepsAScanFromSql() {
    fillDays();
    assertThat(sql("EXPLAIN SELECT * FROM mc.demo.p WHERE id = 250 LIMIT 1").get(0))
        .containsPattern("Transport: Tunnel, because its LIMIT .* 5 minutes .*scan.mode=sql");
  }

  @Test
  void anIntegerKeyHasTheBoundsOfNumbers() {
    emulator.sql("CREATE TABLE hours (id BIGINT) PARTITIONED BY (hh BIGINT)");
    emulator.insert("hours", "hh=9", List.of(row(1)));
    emulator.insert("hours", "hh=010", List.of(row(2)));

    assertThat(lines(reader().load("hours").selectExpr("max(hh)"))).containsExactly("10");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      sum(id), sum(int(ds) - id) FROM mc.demo.p                      | 31375,250000
      count(*) FROM mc.demo.p WHERE ds <> '1007'                     | 249
      count(*), max(ds) FROM mc.demo.p                               | 250,1250
      ds, count(*) FROM mc.demo.p GROUP BY ds ORDER BY ds DESC LIMIT 1 | 1250,1
      """)
  void aFullReadRunsOneSelectAndThePlanSaysSo(String query, String expected) {
    fillDays();

    assertThat(sql("EXPLAIN SELECT " + query).get(0))
        .containsPattern("Transport: SQL, which is billed .*scan.max-billed-size=0");
    assertNoSqlAndNoWait();
    assertThat(sql("SELECT " + query)).containsExactly(expected);
    assertThat(emulator.requests(Operation.SUBMIT_SQL)).hasSize(1);
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD)).hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void scanModeSqlGivesPartitionValuesAndTheirBounds() {
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);
    Dataset<Row> table = reader().option("scan.mode", "sql").load("p");

    assertThat(lines(table)).containsExactlyInAnyOrder("1,v1,a", "2,v2,b");
    assertThat(lines(table.selectExpr("max(ds)"))).containsExactly("b");
  }

  @Test
  void backfillsAndReadsOverTunnelWithOneSessionForEachPartition() {
    emulator.limits().throttlingMovesClock(true);
    overwrite(range(1, DAYS, 2).selectExpr("*", "date_add(DATE'2025-01-01', int(id)) AS ds"))
        .option("sink.mode", "direct")
        .save("p");

    assertThat(
            ids(
                reader()
                    .option("scan.mode", "tunnel")
                    .load("p")
                    .where("ds = string(date_add(DATE'2025-01-01', int(id)))")))
        .isEqualTo(sequence(1, DAYS));
    assertThat(emulator.requests(Operation.CREATE_DOWNLOAD))
        .filteredOn(request -> request.status() == 200)
        .hasSize(DAYS);
    assertThat(emulator.requests(Operation.SUBMIT_SQL))
        .noneMatch(request -> request.sql().contains("SELECT"));
  }

  @Test
  void sixHundredSmallTasksShareOneBlockOneRouteAndFewConnections() {
    long connections = emulator.acceptedConnections();

    append(range(1, 600, 600)).save("t");

    assertThat(storedIds("t")).isEqualTo(sequence(1, 600));
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(1);
    assertThat(emulator.requests(Operation.ROUTE)).hasSize(1);
    assertThat(emulator.acceptedConnections() - connections).isLessThan(10);
  }

  @Test
  void rebalancingMergesTasksOfMiddlingSize() {
    append(bulky(range(1, 12, 12))).save("t");
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(12);

    append(bulky(range(13, 24, 12))).option("sink.rebalance", true).save("t");

    assertThat(storedIds("t")).isEqualTo(sequence(1, 24));
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSizeBetween(13, 16);
  }
}
