package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CatalogTest extends SparkFixture {
  @Test
  void createsListsAndDescribesTables() {
    spark.sql("USE mc");
    spark.sql(
        """
        CREATE TABLE sales (id BIGINT NOT NULL COMMENT 'the shop\\'s', ds STRING, code VARCHAR(4), tags ARRAY<CHAR(2)>)
        PARTITIONED BY (ds) COMMENT 'one a day' TBLPROPERTIES ('lifecycle' = '7', 'primary-key' = 'id, ds')""");

    assertThat(emulator.columns("sales"))
        .containsExactly("id bigint", "code varchar(4)", "tags array<char(2)>", "ds string");
    assertThat(sql("SHOW NAMESPACES")).containsExactly("demo");
    assertThat(sql("SHOW TABLES"))
        .containsExactly("demo,p,false", "demo,sales,false", "demo,t,false");
    assertThat(sql("DESCRIBE EXTENDED sales"))
        .containsSubsequence(
            "id,bigint,the shop's",
            "# Partition Information,,",
            "ds,string,null",
            "Comment,one a day,");
    assertThat(sql("SHOW TBLPROPERTIES sales"))
        .contains("kind,delta", "lifecycle,7", "primary-key,id,ds");
  }

  @Test
  void refusesWhatItCannotCreateOrFind() {
    assertFailure(() -> spark.sql("CREATE TABLE mc.demo.t (id INT)"))
        .contains("TABLE_OR_VIEW_ALREADY_EXISTS");
    assertFailure(() -> spark.sql("SELECT * FROM mc.demo.`no such`"))
        .contains("TABLE_OR_VIEW_NOT_FOUND");
    assertFailure(() -> spark.sql("SHOW TABLES IN mc.absent")).contains("SCHEMA_NOT_FOUND");
    assertFailure(
            () ->
                spark.sql(
                    "CREATE TABLE mc.demo.x (id INT, at TIMESTAMP) PARTITIONED BY (bucket(4, id))"))
        .contains("bucket(4, id)");
    assertFailure(() -> spark.sql("CREATE TABLE mc.demo.x (span INTERVAL DAY)"))
        .contains("column span");
    assertFailure(
            () -> spark.sql("CREATE TABLE mc.demo.x (id INT) TBLPROPERTIES ('lifecycle' = 'week')"))
        .contains("'week'");

    assertFailure(() -> spark.sql("DROP NAMESPACE mc.demo CASCADE")).contains("means a project");
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @Test
  void altersRenamesTruncatesAndDrops() {
    spark.sql("INSERT INTO mc.demo.t VALUES (1, 'a')");
    spark.sql("ALTER TABLE mc.demo.t ADD COLUMNS (c INT COMMENT 'new')");
    spark.sql("ALTER TABLE mc.demo.t RENAME TO u");
    assertThat(sql("SELECT * FROM mc.demo.u")).containsExactly("1,a,null");
    assertFailure(() -> spark.sql("ALTER TABLE mc.demo.u RENAME TO demo.p"))
        .contains("ALREADY_EXISTS");

    spark.sql("TRUNCATE TABLE mc.demo.u");
    assertThat(stored("u")).isEmpty();

    spark.sql("DROP TABLE mc.demo.u");
    spark.sql("DROP TABLE IF EXISTS mc.demo.u");
    assertThat(emulator.tables()).containsExactly("p");
  }

  @Test
  void managesPartitions() {
    emulator.sql("CREATE TABLE m (id BIGINT) PARTITIONED BY (ds STRING, h INT)");
    spark.sql("ALTER TABLE mc.demo.m ADD PARTITION (ds = 'a', h = 1) PARTITION (ds = 'a', h = 2)");
    spark.sql("INSERT INTO mc.demo.m VALUES (1, 'a', 1), (2, 'a', 2), (3, 'b', 1), (4, 'c', 4)");
    assertThat(sql("SHOW PARTITIONS mc.demo.m PARTITION (h = 1)"))
        .containsExactly("ds=a/h=1", "ds=b/h=1");

    spark.sql("ALTER TABLE mc.demo.m DROP PARTITION (ds = 'b', h = 1)");
    spark.sql("TRUNCATE TABLE mc.demo.m PARTITION (ds = 'a', h = 2)");
    assertThat(storedIds("m")).containsExactly(1L, 4L);
    spark.sql("TRUNCATE TABLE mc.demo.m PARTITION (ds = 'a')");
    assertThat(storedIds("m")).containsExactly(4L);
    spark.sql("TRUNCATE TABLE mc.demo.m");
    assertThat(stored("m")).isEmpty();
    assertThat(sql("SHOW PARTITIONS mc.demo.m"))
        .containsExactly("ds=a/h=1", "ds=a/h=2", "ds=c/h=4");
  }

  @Test
  void createsAndReplacesTablesFromQueries() throws Exception {
    spark.sql("CREATE TABLE mc.demo.x PARTITIONED BY (ds) AS SELECT 'a' AS ds, 'v' AS v, 1L AS id");
    assertThat(stored("x")).containsExactly("v,1,a");

    spark.sql("REPLACE TABLE mc.demo.x AS SELECT id + 1 AS id FROM mc.demo.x");
    assertThat(stored("x")).containsExactly("2");

    range(1, 2, 1).write().saveAsTable("mc.demo.y");
    range(3, 3, 1).write().mode("append").saveAsTable("mc.demo.y");
    range(4, 4, 1).writeTo("mc.demo.y").append();
    assertThat(storedIds("y")).isEqualTo(sequence(1, 4));

    range(5, 5, 1).write().format("maxcompute").mode("overwrite").saveAsTable("mc.demo.y");
    assertThat(storedIds("y")).containsExactly(5L);
    assertThat(emulator.tables()).containsExactly("p", "t", "x", "y");
  }

  @Test
  void aFailedCreateOrReplaceLosesAndLeavesNothing() {
    insert("t", "", 1, 3);
    String failing = " AS SELECT id, string(raise_error('bad row')) AS v FROM range(1)";

    assertFailure(() -> spark.sql("CREATE OR REPLACE TABLE mc.demo.t" + failing))
        .contains("bad row");
    assertFailure(() -> spark.sql("CREATE TABLE mc.demo.x" + failing)).contains("bad row");
    emulator.faults().on(Operation.SUBMIT_SQL).sql("RENAME").nth(2).inject(Fault.failSql("busy"));
    assertFailure(() -> spark.sql("REPLACE TABLE mc.demo.t AS SELECT 9L AS id")).contains("busy");

    assertThat(storedIds("t")).isEqualTo(sequence(1, 3));
    assertThat(emulator.tables()).containsExactly("p", "t");
  }

  @Test
  void honoursTheSchemaOnEveryPath() {
    emulator.createProjectWithSchemas("lake");
    Map<String, String> options = emulator.options();
    options.put("project", "lake");
    addCatalog("lake", options);
    spark.sql("CREATE NAMESPACE lake.sales");
    for (String schema : List.of("default", "sales")) {
      spark.sql(
          "CREATE TABLE lake." + schema + ".p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    }

    spark.sql("INSERT INTO lake.sales.p VALUES (1, 'x', 'a')");
    spark.sql("INSERT OVERWRITE lake.sales.p PARTITION (ds = 'b') VALUES (2, 'x')");
    append(range(3, 3, 1))
        .options(options)
        .option("schema", "sales")
        .option("partition", "ds=c")
        .save("p");

    assertThat(sql("SHOW NAMESPACES IN lake")).containsExactly("default", "sales");
    assertThat(ids(spark.table("lake.sales.p"))).isEqualTo(sequence(1, 3));
    assertThat(ids(reader().load("lake.sales.p"))).isEqualTo(sequence(1, 3));
    assertThat(emulator.partitions("lake.default.p")).isEmpty();
    assertFailure(() -> spark.sql("DROP NAMESPACE lake.sales")).contains("SCHEMA_NOT_EMPTY");
    spark.sql("DROP TABLE lake.sales.p");
    spark.sql("DROP NAMESPACE lake.sales");
    assertThat(sql("SHOW TABLES IN lake.default")).containsExactly("default,p,false");
  }

  @Test
  void twoAccountsWorkInOneJob() {
    emulator.createProject("other");
    emulator
        .accounts()
        .add("second", "second-secret")
        .restrict("second", "other")
        .restrict("demo", "demo");
    addCatalog(
        "mc2",
        Map.of(
            "endpoint",
            emulator.endpoint(),
            "project",
            "other",
            "access-key-id",
            "second",
            "access-key-secret",
            "second-secret"));
    insert("t", "", 1, 3);

    spark.sql("CREATE TABLE mc2.other.t AS SELECT * FROM mc.demo.t WHERE id > 1");

    assertThat(ids(spark.sql("SELECT id FROM mc.demo.t JOIN mc2.other.t USING (id)")))
        .containsExactly(2L, 3L);
    assertFailure(() -> spark.table("mc.other.t").collect()).contains("HTTP 403");
  }

  @Test
  void aCachedTableIsReadOnceAndRefreshedByAWrite() {
    insert("t", "", 1, 1);
    spark.sql("CACHE TABLE mc.demo.t");
    emulator.clearRequests();
    assertThat(ids(spark.table("mc.demo.t"))).containsExactly(1L);
    assertThat(emulator.requests(Operation.READ)).isEmpty();

    spark.sql("INSERT INTO mc.demo.t VALUES (2, 'b')");
    assertThat(ids(spark.table("mc.demo.t"))).containsExactly(1L, 2L);
    spark.catalog().clearCache();
  }
}
