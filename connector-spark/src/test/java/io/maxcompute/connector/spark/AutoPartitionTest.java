package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose partition the service derives from a time column. */
class AutoPartitionTest extends StreamFixture {
  private static final String ROWS =
      "(1L, TIMESTAMP'2026-01-01 23:59:59Z'), (2L, TIMESTAMP'2026-01-02 00:00:00Z')";

  @BeforeEach
  void useAZoneThatIsNotThePartitions() {
    spark.conf().set("spark.sql.session.timeZone", "Asia/Shanghai");
    spark.sql("USE mc.demo");
  }

  @Test
  void aTransformMakesATableWithOnlyTheDeclaredColumns() throws Exception {
    spark.sql("CREATE TABLE a (id BIGINT, ts TIMESTAMP) PARTITIONED BY (days(ts))");
    spark.sql("INSERT INTO a VALUES " + ROWS);
    values("id, ts", "(3, TIMESTAMP'2026-01-02 05:00:00Z')").writeTo("a").overwritePartitions();
    assertThat(spark.table("a").columns()).containsExactly("id", "ts");
    assertThat(sql("SELECT id, _pt_col_0_ FROM a"))
        .containsExactlyInAnyOrder("1,2026-01-01", "3,2026-01-02");
    emulator.clearRequests();
    assertThat(sql("SELECT id FROM a WHERE _pt_col_0_ > '2026-01-01'")).containsExactly("3");
    assertThat(openedPartitions()).hasSize(1);

    spark.sql(
        "CREATE TABLE b PARTITIONED BY (years(ts)) TBLPROPERTIES ('primary-key' = 'id, ts') AS SELECT * FROM a");
    assertThat(emulator.partitions("b")).containsExactly("_pt_col_0_=2026");
    assertFailure(
            () ->
                spark.sql(
                    "CREATE TABLE c PARTITIONED BY (years(ts)) TBLPROPERTIES ('primary-key' = 'id') AS SELECT * FROM a"))
        .contains("within a partition");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void aNamedKeyMayBeLeftOutButNotContradicted(String route) {
    emulator.sql(
        "CREATE TABLE a (id BIGINT, ts TIMESTAMP) AUTO PARTITIONED BY (trunc_time(ts, 'day') AS ds)");
    spark.conf().set("spark.maxcompute.sink.mode", route);
    append(values("id, ts", ROWS).where("id = 1")).save("a");
    spark.sql(
        "WITH given AS (VALUES %s) INSERT INTO a SELECT * FROM given WHERE col1 = 2"
            .formatted(ROWS));
    spark.sql("INSERT OVERWRITE a SELECT * FROM a");
    spark.sql("INSERT INTO a (id, ts) VALUES (3, NULL)");
    assertFailure(
            () ->
                spark.sql(
                    "INSERT INTO a VALUES (4, TIMESTAMP'2026-01-01 00:00:00Z', '2026-01-02')"))
        .contains("2026-01-01", "2026-01-02");
    assertThat(sql("SELECT id, ds FROM a"))
        .containsExactlyInAnyOrder("1,2026-01-01", "2,2026-01-02", "3,__NULL__");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStreamDerivesThePartition(boolean keyed) throws Exception {
    emulator.sql(
        "CREATE TABLE a (id BIGINT NOT NULL, ts TIMESTAMP%s) AUTO PARTITIONED BY (trunc_time(ts, 'day') AS ds) TBLPROPERTIES ('transactional'='%s')"
            .formatted(keyed ? ", PRIMARY KEY (id)" : "", keyed));
    addFinishedPartition("a", 1, 3);
    Dataset<Row> rows =
        source().load("p").selectExpr("7L AS id", "timestamp_seconds(id * 43200) AS ts");
    drain(sink(rows, "a").options(keyed ? Map.of("sink.sequence-column", "ts") : Map.of()));
    List<String> all = List.of("1970-01-01,43200", "1970-01-02,129600", "1970-01-02,86400");
    assertThat(sql("SELECT ds, unix_seconds(ts) FROM a"))
        .containsExactlyInAnyOrderElementsOf(keyed ? all.subList(0, 2) : all);
  }

  @Test
  void aChangeOfRowsPutsEachIntoThePartitionOfItsTime() {
    spark.sql(
        """
        CREATE TABLE a (id BIGINT, ts TIMESTAMP, ds STRING) PARTITIONED BY (ds)
        TBLPROPERTIES ('primary-key' = 'id, ds', 'auto-partition' = "trunc_time(ts, 'day')")""");
    spark.sql("INSERT INTO a VALUES " + ROWS);

    spark.sql(
        """
        MERGE INTO a USING (SELECT * FROM range(1, 4)) s ON a.id = s.id
        WHEN MATCHED THEN UPDATE SET ts = ts + INTERVAL 1 HOUR
        WHEN NOT MATCHED THEN INSERT (id, ts, ds) VALUES (s.id, NULL, NULL)""");
    spark.sql("UPDATE a SET id = id + 10");

    assertThat(stored("a"))
        .containsExactlyInAnyOrder(
            "11,2026-01-02T00:59:59Z,2026-01-02",
            "12,2026-01-02T01:00:00Z,2026-01-02",
            "13,null,__NULL__");
    assertFailure(() -> spark.sql("UPDATE a SET ds = '2026-03-03'"))
        .contains("'2026-03-03'", "Set ts instead");
  }
}
