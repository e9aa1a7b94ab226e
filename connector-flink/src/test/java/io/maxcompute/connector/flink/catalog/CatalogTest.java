package io.maxcompute.connector.flink.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.FlinkTest;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

class CatalogTest extends FlinkTest {
  @Test
  void createsDescribesAltersAndDropsTables() {
    TableEnvironment tables = sql();
    run(
        tables,
        "CREATE TABLE made (id BIGINT COMMENT 'it''s the key', tags ARRAY<STRING>, ds STRING, PRIMARY KEY (id, ds) NOT ENFORCED)"
            + " COMMENT 'a table' PARTITIONED BY (ds) WITH ('lifecycle' = '7', 'properties.write.bucket.num' = '4')");
    run(tables, "ALTER TABLE made ADD (n DECIMAL(5, 2) AFTER tags)");
    run(tables, "ALTER TABLE made RENAME TO renamed");
    emulator.sql("CREATE VIEW w AS SELECT id FROM t");

    assertThat(emulator.columns("renamed"))
        .containsExactly("id bigint", "tags array<string>", "n decimal(5,2)", "ds string");
    assertThat(query(tables, "SHOW TABLES")).containsExactly("p", "renamed", "t", "w");
    assertThat(query(tables, "SHOW VIEWS")).containsExactly("w");
    assertThat(query(tables, "SHOW CREATE TABLE renamed").get(0))
        .contains(
            "COMMENT 'it''s the key'",
            "COMMENT 'a table'",
            "PRIMARY KEY (`id`, `ds`)",
            "PARTITIONED BY (`ds`)",
            "'lifecycle' = '7'")
        .doesNotContain(Emulator.ACCESS_KEY_SECRET);

    run(tables, "DROP TABLE renamed");
    run(tables, "DROP TABLE IF EXISTS renamed");
    assertThat(emulator.tables()).containsExactly("p", "t", "w");
  }

  @Test
  void showsAddsTruncatesAndDropsPartitions() {
    emulator.insert("p", "ds=a", rows(1, 2));
    emulator.insert("t", rows(1, 2));
    TableEnvironment tables = sql();

    run(tables, "ALTER TABLE p ADD PARTITION (ds = 'b') PARTITION (ds = 'c')");
    run(tables, "ALTER TABLE p DROP PARTITION (ds = 'b')");
    assertThat(query(tables, "SHOW PARTITIONS p")).containsExactly("ds=a", "ds=c");
    assertThat(failure(() -> run(tables, "ALTER TABLE p ADD PARTITION (ds = 'a')")))
        .contains("already exists");
    assertThat(failure(() -> run(tables, "ALTER TABLE p DROP PARTITION (ds = 'b')")))
        .contains("does not exist");

    run(tables, "TRUNCATE TABLE p");
    run(tables, "TRUNCATE TABLE t");
    assertThat(emulator.count("p") + emulator.count("t")).isZero();
  }

  @Test
  void refusesWhatMaxComputeWouldForget() {
    TableEnvironment tables = sql();
    assertThat(failure(() -> run(tables, "CREATE TABLE k (id INT) WITH ('connector' = 'kafka')")))
        .contains("TEMPORARY");
    assertThat(failure(() -> run(tables, "CREATE TABLE k (id INT, twice AS id * 2)")))
        .contains("computed");
    assertThat(failure(() -> run(tables, "CREATE TABLE k (noon TIME)")))
        .contains("column noon", "no type for TIME");
    assertThat(failure(() -> run(tables, "ALTER TABLE t MODIFY v INT"))).contains("run_sql");
    assertThat(
            failure(
                () -> run(tables, "ALTER TABLE t SET ('lifecycle' = '3', 'scan.streams' = '2')")))
        .contains("cannot keep option 'scan.streams'");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void aFailedCreateAsLeavesAnEmptyTableUnlessItIsAtomic() {
    emulator.insert("t", rows(1, 1));
    TableEnvironment tables = sql(batch(1));
    String create = "CREATE TABLE %s AS SELECT CAST(v AS INT) AS id FROM t";

    assertThat(failure(() -> run(tables, create.formatted("plain")))).contains("v1");
    tables.getConfig().set("table.rtas-ctas.atomicity-enabled", "true");
    assertThat(failure(() -> run(tables, create.formatted("whole")))).contains("v1");

    Cluster.await("the unfinished table to go", () -> emulator.tables().size() == 3);
    assertThat(emulator.tables()).containsExactly("p", "plain", "t");
    assertThat(emulator.count("plain")).isZero();
  }

  @Test
  void aFailedReplaceLosesNoTable() {
    emulator.insert("t", rows(1, 3));
    TableEnvironment tables = sql(batch(1));
    run(tables, "CREATE TABLE copied AS SELECT id, v FROM t");
    assertThat(emulator.rows("copied")).isEqualTo(rows(1, 3));

    assertThat(failure(() -> run(tables, "REPLACE TABLE copied AS SELECT id FROM t")))
        .contains("table.rtas-ctas.atomicity-enabled");
    tables.getConfig().set("table.rtas-ctas.atomicity-enabled", "true");
    assertThat(
            failure(
                () -> run(tables, "REPLACE TABLE copied AS SELECT CAST(v AS INT) AS id FROM t")))
        .contains("v1");
    assertThat(failure(() -> run(tables, "CREATE TABLE copied AS SELECT id FROM t")))
        .contains("exists");
    Cluster.await("the unfinished table to go", () -> emulator.tables().size() == 3);
    assertThat(emulator.rows("copied")).isEqualTo(rows(1, 3));

    run(tables, "REPLACE TABLE copied AS SELECT id * 2 AS twice FROM t");
    assertThat(ids("copied")).containsExactly(2L, 4L, 6L);
    assertThat(emulator.tables()).containsExactly("copied", "p", "t");
  }

  @Test
  void twoAccountsWorkInOneJobAndAWriteStaysInItsSchema() {
    emulator.insert("t", rows(1, 2));
    emulator.createProjectWithSchemas("other", "sales");
    emulator
        .accounts()
        .add("second", "second-secret")
        .restrict("second", "other")
        .restrict(Emulator.ACCESS_KEY_ID, "demo");
    TableEnvironment tables = sql(batch(1));
    run(
        tables,
        "CREATE CATALOG o WITH ('type' = 'maxcompute', "
            + options(
                "project", "other", "access-key-id", "second", "access-key-secret", "second-secret")
            + ")");
    run(tables, "CREATE DATABASE o.archive");
    for (String schema : List.of("`default`", "sales", "archive")) {
      run(tables, "CREATE TABLE o." + schema + ".p (id BIGINT, v STRING) PARTITIONED BY (v)");
    }

    run(tables, "INSERT INTO o.sales.p SELECT * FROM mc.demo.t");

    assertThat(ids("other.sales.p")).isEqualTo(range(1, 2));
    assertThat(
            emulator.count("other.default.p")
                + emulator.count("other.archive.p")
                + emulator.count("p"))
        .isZero();
    assertThat(query(tables, "SELECT id FROM o.sales.p WHERE v = o.sales.max_pt('p')"))
        .containsExactly("2");
    assertThat(failure(() -> run(tables, "DROP DATABASE o.archive"))).contains("not empty");
    run(tables, "DROP TABLE o.archive.p");
    run(tables, "DROP DATABASE o.archive");
    tables.useCatalog("o");
    assertThat(query(tables, "SHOW DATABASES")).containsExactly("default", "sales");
  }

  @Test
  void grantsOnTablesAreEnoughAndAStrangersProjectHidesNoCatalog() {
    emulator.createProject("other");
    emulator.createProject("mc");
    emulator.sql(
        "CREATE TABLE other.shared (id BIGINT, v STRING); CREATE TABLE other.secret (id BIGINT)");
    emulator.insert("other.shared", rows(1, 1));
    emulator.insert("p", "ds=a", rows(2, 2));
    emulator
        .accounts()
        .add("guest", "guest-secret")
        .grantOnlyTables("guest", "demo.p", "other.shared");
    TableEnvironment tables = tables(adaptiveBatch(2));
    run(
        tables,
        "CREATE CATALOG mc WITH ('type' = 'maxcompute', %s)"
            .formatted(options("access-key-id", "guest", "access-key-secret", "guest-secret")));
    run(tables, "USE CATALOG mc");
    run(tables, "USE demo");

    run(tables, "INSERT INTO other.shared SELECT id, v FROM mc.demo.p WHERE ds = max_pt('p')");

    assertThat(query(tables, "SELECT id FROM other.shared")).containsExactlyInAnyOrder("1", "2");
    assertThat(failure(() -> query(tables, "SELECT * FROM t"))).contains("demo.t", "403");
    assertThat(failure(() -> run(tables, "DROP TABLE IF EXISTS other.secret"))).contains("403");
  }

  @Test
  void altersColumnsCommentsAndProperties() {
    emulator.behaviour().schemaEvolution(true);
    TableEnvironment tables = sql();
    run(tables, "CREATE TABLE k (id BIGINT, a STRING, b STRING, PRIMARY KEY (id) NOT ENFORCED)");

    run(tables, "ALTER TABLE k DROP a");
    run(tables, "ALTER TABLE k RENAME b TO c");
    run(tables, "ALTER TABLE k MODIFY c STRING COMMENT 'was b'");
    run(
        tables,
        "ALTER TABLE k SET ('comment' = 'keyed', 'lifecycle' = '5', 'properties.acid.data.retain.hours' = '48')");

    assertThat(emulator.columns("k")).hasSize(2);
    assertThat(query(tables, "SHOW CREATE TABLE k").get(0))
        .contains(
            "`c`",
            "COMMENT 'was b'",
            "COMMENT 'keyed'",
            "'lifecycle' = '5'",
            "retain.hours' = '48'");
  }

  @Test
  void runsAStatementInMaxComputeOnce() {
    TableEnvironment tables = sql();

    List<String> result = query(tables, "CALL mc.sys.run_sql('INSERT INTO t VALUES (1, ''a'')')");

    assertThat(result).containsExactly(emulator.sqlRuns().get(0).instanceId());
    assertThat(ids("t")).containsExactly(1L);
    assertThat(query(tables, "SHOW PROCEDURES IN sys")).containsExactly("run_sql");
  }
}
