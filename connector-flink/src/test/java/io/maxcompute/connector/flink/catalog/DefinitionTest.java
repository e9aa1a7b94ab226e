package io.maxcompute.connector.flink.catalog;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Tables;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.FlinkTest;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is made as the statement declares it, or not at all. */
class DefinitionTest extends FlinkTest {
  @Test
  void columnsThatMaxComputeWouldMoveAreRefused() {
    TableEnvironment tables = sql(batch(2));
    String createAs = "CREATE TABLE made PARTITIONED BY (ds) AS SELECT ds, v FROM p";

    assertThat(
            failure(
                () -> run(tables, "CREATE TABLE made (ds STRING, v STRING) PARTITIONED BY (ds)")))
        .contains("in the order (v, ds)");
    assertThat(
            failure(
                () ->
                    run(
                        tables,
                        "CREATE TABLE made (v STRING, h STRING, ds STRING) PARTITIONED BY (ds, h)")))
        .contains("in the order (v, ds, h)");
    assertThat(failure(() -> run(tables, "ALTER TABLE p ADD note STRING"))).contains("AFTER v");
    for (String atomic : List.of("false", "true")) {
      tables.getConfig().set("table.rtas-ctas.atomicity-enabled", atomic);
      // Flink 1.20 takes no partition keys in this statement.
      assertThat(failure(() -> run(tables, createAs)))
          .containsAnyOf("in the order (v, ds)", "does not support to create partitioned table");
    }
    assertThat(emulator.sqlRuns()).isEmpty();

    run(tables, "ALTER TABLE p ADD (a STRING AFTER v, b STRING AFTER a)");
    run(tables, "ALTER TABLE t ADD c STRING");
    assertThat(emulator.columns("p")).endsWith("v string", "a string", "b string", "ds string");
    assertThat(emulator.columns("t")).endsWith("c string");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableMadeFromAQueryHasNoLimitsThatItsFirstValuesImplied(boolean atomic) {
    emulator.insert("t", rows(1, 1));
    TableEnvironment tables = sql(batch(2));
    tables.getConfig().set("table.rtas-ctas.atomicity-enabled", Boolean.toString(atomic));

    run(
        tables,
        "CREATE TABLE made WITH ('lifecycle' = '3') AS SELECT CASE WHEN id > 0 THEN 'yes' ELSE 'no' END AS answer,"
            + " ARRAY['a'] AS tags, 1.5 AS rate, 1 AS n FROM t");
    run(tables, "INSERT INTO made VALUES ('maybe', ARRAY['longer'], 123.5, CAST(NULL AS INT))");

    assertThat(emulator.columns("made"))
        .containsExactly("answer string", "tags array<string>", "rate decimal(38,1)", "n int");
    assertThat(emulator.rows("made"))
        .containsExactly(
            row("yes", List.of("a"), new BigDecimal("1.5"), 1),
            row("maybe", List.of("longer"), new BigDecimal("123.5"), null));
  }

  @Test
  void flinkCastsAndComparesAsItDoesForItsOwnTablesAndWiderTypesLetTheConnectorCheck() {
    TableEnvironment tables = sql(batch(2));
    String columns = " (id INT, amount DECIMAL(10, 2), word VARCHAR(3), code CHAR(3))";
    run(tables, "CREATE TABLE ours" + columns);
    run(tables, "CREATE TEMPORARY TABLE theirs" + columns + files("theirs"));
    run(
        tables,
        "CREATE TEMPORARY TABLE wide (id INT, amount DECIMAL(38, 18), word STRING, code STRING)"
            + connector("table", "ours"));
    String insert =
        "INSERT INTO %s VALUES (1, 1.2399, 'maybe', CAST('a' AS CHAR(3))), (2, 123456789012, 'no', 'abc');";
    String select =
        "SELECT '%1$s', id, amount, word, code || '|', code = 'a', code = 'a  ', code < 'a ', code LIKE 'a'"
            + " FROM %1$s";

    run(
        tables,
        "EXECUTE STATEMENT SET BEGIN %s %s END"
            .formatted(insert.formatted("ours"), insert.formatted("theirs")));

    Map<Boolean, Set<String>> read =
        query(tables, select.formatted("ours") + " UNION ALL " + select.formatted("theirs"))
            .stream()
            .collect(
                Collectors.partitioningBy(
                    line -> line.startsWith("ours"),
                    Collectors.mapping(
                        line -> line.substring(line.indexOf(',') + 2), Collectors.toSet())));
    assertThat(read.get(true))
        .isEqualTo(read.get(false))
        .anyMatch(line -> line.startsWith("1, 1.24, may, "))
        .anyMatch(line -> line.startsWith("2, null, no, "));
    assertThat(failure(() -> run(tables, "INSERT INTO wide VALUES (3, 1.2399, 'a', 'a')")))
        .contains("1.2399", "column amount");
    assertThat(emulator.count("ours")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(id BIGINT NOT NULL COMMENT 'it\\'s', c CHAR(2), m MAP<STRING, ARRAY<DATETIME>>) TBLPROPERTIES ('transactional'='true') LIFECYCLE 7",
        "(id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING, hh INT) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4', 'acid.data.retain.hours'='48')",
        "(id BIGINT, ts TIMESTAMP) AUTO PARTITIONED BY (trunc_time(ts, 'hour') AS hh)",
        "(id BIGINT NOT NULL, d DATE NOT NULL, PRIMARY KEY (id, d)) AUTO PARTITIONED BY (trunc_time(d, 'year') AS yy) TBLPROPERTIES ('transactional'='true')",
        "(id BIGINT NOT NULL, d DATE, PRIMARY KEY (id)) AUTO PARTITIONED BY (trunc_time(d, 'month') AS mm) TBLPROPERTIES ('transactional'='true')"
      })
  void aTableSurvivesBeingShownOrCopied(String definition) {
    emulator.sql("CREATE TABLE original " + definition);
    TableEnvironment tables = sql();

    run(
        tables,
        query(tables, "SHOW CREATE TABLE original").get(0).replace("`original`", "`shown`"));
    run(tables, "CREATE TABLE copied LIKE original");
    run(tables, "CREATE TEMPORARY TABLE alias" + connector("table", "original") + " LIKE original");

    Tables service = MaxCompute.connect(Settings.of(emulator.options())).tables();
    Function<String, TableInfo> described =
        name -> service.describe(new TableId("demo", null, name));
    assertThat(List.of(described.apply("shown"), described.apply("copied")))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("id")
        .containsOnly(described.apply("original"));
    assertThat(tables.explainSql("SELECT id FROM alias")).contains("alias");
  }

  @Test
  void whatFlinkCannotMakeAgainIsRefused() {
    emulator.sql(
        "CREATE TABLE c (id BIGINT) CLUSTERED BY (id) INTO 4 BUCKETS; CREATE TABLE j (doc JSON);"
            + "CREATE VIEW w AS SELECT id FROM t");
    TableEnvironment tables = sql();
    tables.getConfig().set("table.rtas-ctas.atomicity-enabled", "true");
    run(tables, "CREATE TEMPORARY TABLE x (id BIGINT)" + connector("table", "t", "lifecycle", "3"));

    Map.of("c", "clustered", "j", "column doc of type JSON", "w", "is a view")
        .forEach(
            (table, reason) -> {
              String shown = query(tables, "SHOW CREATE TABLE " + table).get(0);
              assertThat(failure(() -> run(tables, shown.replace("`" + table + "`", "made"))))
                  .contains(reason);
              assertThat(failure(() -> run(tables, "CREATE TABLE made LIKE " + table)))
                  .contains(reason);
            });
    assertThat(failure(() -> run(tables, "CREATE OR REPLACE TABLE w AS SELECT id FROM t")))
        .contains("it is a view");
    assertThat(
            failure(
                () ->
                    run(
                        tables,
                        "CREATE TABLE made (id BIGINT, ds STRING, PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY (ds)")))
        .contains("unique only within a partition");
    assertThat(failure(() -> tables.explainSql("SELECT * FROM x")))
        .contains("'lifecycle'", "disagrees");
    assertThat(emulator.sqlRuns()).isEmpty();
  }
}
