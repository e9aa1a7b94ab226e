package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table that is shown, copied or replaced stays what it was, or the statement is refused. */
class DefinitionTest extends SparkFixture {
  @BeforeEach
  void useTheCatalog() {
    spark.sql("USE mc.demo");
  }

  private String shown(String table) {
    return sql("SHOW CREATE TABLE " + table).get(0);
  }

  private String copyOf(String table) {
    return shown(table).replaceFirst("TABLE \\S+", "TABLE copy");
  }

  private TableInfo described(String table) {
    Settings settings = Settings.of(emulator.options());
    return MaxCompute.connect(settings).tables().describe(TableId.parse(table, settings));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(id BIGINT NOT NULL COMMENT 'it\\'s', c CHAR(3), v ARRAY<VARCHAR(4)>) COMMENT 'x' PARTITIONED BY (h INT) LIFECYCLE 7",
        "(d DATETIME, j JSON, s STRUCT<d: DATETIME, n: INT>, n TIMESTAMP_NTZ) TBLPROPERTIES ('transactional'='true')",
        "(id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4')",
        "(id BIGINT, ts DATETIME) AUTO PARTITIONED BY (trunc_time(ts, 'hour') AS hr)",
        "(id BIGINT NOT NULL, ts DATE, PRIMARY KEY (id)) AUTO PARTITIONED BY (trunc_time(ts, 'month')) TBLPROPERTIES ('transactional'='true')"
      })
  void whatIsShownMakesTheSameTable(String definition) {
    emulator.sql("CREATE TABLE x " + definition);
    spark.sql(copyOf("x"));
    assertThat(described("copy"))
        .usingRecursiveComparison()
        .ignoringFields("id")
        .isEqualTo(described("x"));
  }

  @Test
  void refusesWhatWouldMakeAnotherTable() {
    emulator.sql(
        "CREATE TABLE c (id BIGINT) CLUSTERED BY (id) INTO 4 BUCKETS; CREATE VIEW w AS SELECT id FROM t");
    Map.of(
            copyOf("c"),
            "clustered",
            copyOf("w"),
            "view",
            "CREATE TABLE x (id INT) USING delta",
            "'primary-key'",
            "CREATE TABLE x USING csv AS SELECT 1 AS id",
            "no 'csv' tables",
            "CREATE TABLE x (id INT) STORED AS orc",
            "storage format",
            "CREATE TABLE x (id INT) TBLPROPERTIES ('kind' = 'transactional')",
            "'kind'",
            "CREATE TABLE x (id INT) TBLPROPERTIES ('type.id' = 'DATETIME')",
            "'type.id'",
            "CREATE TABLE x (id INT, ds STRING) PARTITIONED BY (ds) TBLPROPERTIES ('primary-key' = 'id')",
            "within a partition")
        .forEach(
            (statement, reason) ->
                assertFailure(() -> spark.sql(statement)).as(statement).contains(reason));
    assertFailure(
            () ->
                spark.sql(
                    "CREATE TABLE x (id INT, ds STRING, PRIMARY KEY (id)) PARTITIONED BY (ds)"))
        .containsAnyOf("PARSE_SYNTAX_ERROR", "UNSUPPORTED");
    // Spark has no LIKE for this catalog, and words that differently in each release.
    assertFailure(() -> spark.sql("CREATE TABLE x LIKE t"))
        .containsAnyOf("TABLE_OR_VIEW_NOT_FOUND", "LIKE");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void aViewIsListedAndReadButNeitherReplacedNorDropped() {
    insert("t", "", 1, 1);
    emulator.sql("CREATE VIEW w AS SELECT id FROM t");
    for (String statement :
        List.of(
            "CREATE OR REPLACE TABLE w AS SELECT 2 AS id",
            "REPLACE TABLE w (id INT)",
            "DROP TABLE w")) {
      assertFailure(() -> spark.sql(statement)).contains("it is a view");
    }
    assertThat(emulator.sqlRuns()).isEmpty();
    assertThat(sql("SHOW TABLES")).containsExactly("demo,p,false", "demo,t,false", "demo,w,false");
    assertThat(sql("SELECT * FROM w")).containsExactly("1");
  }

  @Test
  void aViewOrDataFrameFollowsWritesAndNeverSwapsColumns() {
    emulator.sql("CREATE TABLE s (a STRING, b STRING) PARTITIONED BY (ds STRING)");
    Dataset<Row> table = spark.table("s");
    reader().load("s").createOrReplaceTempView("w");
    assertThat(table.count()).isZero();
    spark.sql("ALTER TABLE s ADD COLUMNS (c INT)");
    spark.sql("INSERT INTO w VALUES ('a', 'b', 'x')");
    assertThat(stored("s")).containsExactly("a,b,null,x");
    assertThat(lines(table.select("*"))).containsExactly("a,b,x");
    assertThat(sql("SELECT * FROM w")).containsExactly("a,b,x");

    emulator.sql("DROP TABLE s; CREATE TABLE s (b STRING, a STRING) PARTITIONED BY (ds STRING)");
    assertFailure(() -> spark.sql("INSERT INTO w VALUES ('a', 'b', 'x'), ('a', 'b', 'y')"))
        .contains("demo.s", "changed");
    assertThat(stored("s")).isEmpty();
  }

  @Test
  void grantsOnTablesAreEnough() {
    emulator.createProject("other");
    emulator.sql("CREATE TABLE other.t (id BIGINT, v STRING)");
    emulator
        .accounts()
        .add("narrow", "narrow-secret")
        .grantOnlyTables("narrow", "demo.t", "other.t");
    Map<String, String> options = emulator.options();
    options.putAll(Map.of("access-key-id", "narrow", "access-key-secret", "narrow-secret"));
    addCatalog("narrow", options);
    spark.sql("USE narrow.demo");
    spark.sql("INSERT INTO t VALUES (1, 'a')");
    spark.sql("INSERT INTO other.t SELECT * FROM t");
    assertThat(sql("SELECT * FROM narrow.other.t")).containsExactly("1,a");
    assertFailure(() -> sql("SELECT * FROM p")).contains("403");
  }
}
