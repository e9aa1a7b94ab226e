package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever narrows an overwrite holds, wherever it is set and however the write is made. */
class OverwriteModeTest extends SparkFixture {
  private static final String SPARKS_KEY = "spark.sql.sources.partitionOverwriteMode";
  private static final String SESSION_KEY = "spark.maxcompute.partitionOverwriteMode";
  private static final String[] NARROW = {"9,x,a", "2,v2,b"};

  @BeforeEach
  void useTheCatalogAndAViewBeforeAnythingIsSet() {
    emulator.options().forEach((key, value) -> spark.conf().set("spark.maxcompute." + key, value));
    spark.sql("USE mc.demo");
    spark.sql("CREATE TEMPORARY VIEW w USING maxcompute OPTIONS (table 'p')");
    refill();
  }

  private void refill() {
    emulator.sql("DROP TABLE p; CREATE TABLE p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);
  }

  private Dataset<Row> nine() {
    return values("id, v, ds", "(9L, 'x', 'a')");
  }

  private void assertLeaves(ThrowingCallable write, String... rows) throws Throwable {
    refill();
    write.call();
    assertThat(stored("p")).containsExactlyInAnyOrder(rows);
  }

  private void assertLeaves(String statement, String... rows) throws Throwable {
    assertLeaves(() -> spark.sql(statement), rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {SPARKS_KEY, SESSION_KEY, "spark.maxcompute.partition-overwrite-mode"})
  void aSessionsModeNarrowsAllButAnOverwriteWithACondition(String key) throws Throwable {
    spark.conf().set(key, "DYNAMIC");
    assertLeaves(() -> overwrite(nine()).save("p"), NARROW);
    assertLeaves(() -> nine().write().mode("overwrite").insertInto("p"), NARROW);
    assertLeaves("INSERT OVERWRITE p VALUES (9, 'x', 'a')", NARROW);
    assertLeaves("INSERT OVERWRITE w VALUES (9, 'x', 'a')", NARROW);
    assertLeaves(() -> nine().writeTo("p").overwrite(lit(true)), "9,x,a");
    assertLeaves("INSERT INTO p REPLACE WHERE true VALUES (9, 'x', 'a')", "9,x,a");
  }

  @Test
  void theNearestModeWins() throws Throwable {
    spark.conf().set(SESSION_KEY, "static");
    spark.conf().set("spark.sql.catalog.mc.partition_overwrite_mode", "dynamic");
    assertLeaves("INSERT OVERWRITE p VALUES (9, 'x', 'a')", NARROW);
    spark.sql(
        "CREATE TEMPORARY VIEW n USING maxcompute OPTIONS (table 'p', partitionoverwritemode 'dynamic')");
    assertLeaves("INSERT OVERWRITE n VALUES (9, 'x', 'a')", NARROW);
    spark.sql("USE spark_catalog.default");
    assertLeaves(() -> nine().write().mode("overwrite").insertInto("n"), NARROW);
    spark.sql("USE mc.demo");

    spark.conf().set(SPARKS_KEY, "dynamic");
    assertLeaves(
        () ->
            nine()
                .write()
                .mode("overwrite")
                .option("partitionOverwriteMode", "static")
                .insertInto("p"),
        "9,x,a");
    spark.conf().unset("spark.sql.catalog.mc.partition_overwrite_mode");
    assertLeaves("INSERT OVERWRITE p VALUES (9, 'x', 'a')", "9,x,a");
    assertLeaves("INSERT OVERWRITE p PARTITION (ds = 'a') VALUES (9, 'x')", NARROW);
    assertLeaves(() -> nine().writeTo("p").overwritePartitions(), NARROW);
  }

  @Test
  void aConditionReplacesAllThatItNames() throws Exception {
    emulator.sql("CREATE TABLE m (id BIGINT) PARTITIONED BY (ds STRING, h INT)");
    emulator.insert("m", "ds=a,h=1", List.of(row(1)));
    spark.conf().set(SESSION_KEY, "dynamic");
    values("id, ds, h", "(2, 'a', 2)").writeTo("m").overwrite(col("ds").equalTo("a"));
    assertThat(stored("m")).containsExactly("2,a,2");
  }

  @Test
  void aPartitionClauseWithNoRowsEmptiesItsPartitionInDynamicModeToo() throws Throwable {
    spark.conf().set(SPARKS_KEY, "dynamic");
    spark.sql("SET day=a");
    String none = " SELECT 9, 'x' WHERE false";
    assertLeaves("INSERT OVERWRITE p PARTITION (ds = 'a')" + none, "2,v2,b");
    assertLeaves(
        "/* \uD83D\uDE00 */ WITH c AS (SELECT '${day}') INSERT OVERWRITE TABLE w PARTITION (DS = '${day}')"
            + none,
        "2,v2,b");
    assertLeaves("INSERT OVERWRITE IDENTIFIER('p') PARTITION (ds = 'a')" + none, "2,v2,b");
    assertLeaves(
        "INSERT OVERWRITE p PARTITION (ds) SELECT 9, 'x', 'a' WHERE false", "1,v1,a", "2,v2,b");
    assertLeaves(
        "FROM range(1) INSERT OVERWRITE p PARTITION (ds = 'a') SELECT 9, 'x' WHERE id > 0"
            + " INSERT OVERWRITE p PARTITION (ds = 'b') SELECT 9, 'x'",
        "9,x,b");
  }

  @Test
  void aSettingThatNarrowsIsNeverPassedOver() throws Throwable {
    spark.conf().set("spark.maxcompute.partition", "ds=a");
    assertLeaves("INSERT OVERWRITE w VALUES (9, 'x', 'a')", NARROW);
    assertFailure(() -> spark.sql("INSERT OVERWRITE p VALUES (8, 'x', 'a')"))
        .contains("'partition'");
    spark.conf().unset("spark.maxcompute.partition");
    spark.conf().set(SESSION_KEY, "dinamic");
    assertFailure(() -> spark.sql("INSERT OVERWRITE p VALUES (8, 'x', 'a')")).contains("'dinamic'");
    spark.conf().unset(SESSION_KEY);
    assertFailure(
            () ->
                spark.sql(
                    "CREATE TABLE x (id INT) TBLPROPERTIES ('partitionOverwriteMode' = 'dynamic')"))
        .contains("no property of a table");
    assertThat(stored("p")).containsExactly(NARROW);
  }

  @Test
  void eachMentionOfATableKeepsItsOwnOptions() throws Throwable {
    assumeTrue(isSpark4(), "WITH is Spark 4's syntax");
    String a = "SELECT id FROM p WITH ('partition' = 'ds=a')";
    assertThat(sql(a + " UNION ALL SELECT id FROM p WITH ('partition' = 'ds=b')"))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(sql("WITH c AS (" + a + ") SELECT id FROM p WHERE id NOT IN (SELECT id FROM c)"))
        .containsExactly("2");

    spark.sql("CREATE TEMPORARY VIEW from_text AS SELECT * FROM p");
    spark.table("p").createOrReplaceTempView("from_plan");
    assertThat(sql(a + " UNION ALL SELECT id FROM from_text"))
        .containsExactlyInAnyOrder("1", "1", "2");
    for (String source : List.of("p", "from_text", "from_plan")) {
      assertLeaves(
          "INSERT OVERWRITE p WITH ('partition' = 'ds=c') SELECT id, v, 'c' FROM %s WHERE ds = 'a'"
              .formatted(source),
          "1,v1,a",
          "2,v2,b",
          "1,v1,c");
    }
    assertLeaves(
        "INSERT OVERWRITE p SELECT id, v, 'c' FROM p WITH ('partition' = 'ds=a')", "1,v1,c");
    assertLeaves(
        () ->
            spark.sql(
                "WITH c AS (SELECT :id, 'x', 'a') INSERT OVERWRITE w WITH ('partition' = 'ds=a') SELECT * FROM c",
                Map.<String, Object>of("id", 9L)),
        NARROW);
    assertLeaves(
        "EXECUTE IMMEDIATE \"INSERT OVERWRITE w WITH ('partition' = 'ds=a') SELECT ?, 'x', 'a'\" USING 9",
        NARROW);
    assertLeaves("INSERT OVERWRITE w WITH ('partition' = 'ds=a') VALUES (9, 'x', 'a')", NARROW);
    assertLeaves(
        "INSERT OVERWRITE w WITH ('partitionOverwriteMode' = 'dynamic') VALUES (9, 'x', 'a')",
        NARROW);
  }

  @Test
  void aTableOfSparksOwnCatalogKeepsItsOptionsOrRefusesThem() throws Throwable {
    assumeTrue(isSpark4(), "WITH is Spark 4's syntax");
    spark.sql("USE spark_catalog.default");
    spark.sql("CREATE TABLE kept USING maxcompute OPTIONS (table 'p')");
    try {
      assertLeaves(
          "INSERT OVERWRITE kept WITH ('partition' = 'ds=a') SELECT 9, 'x', ds FROM kept WHERE id = 1",
          NARROW);
      String union =
          "SELECT id FROM kept UNION ALL SELECT id FROM kept WITH ('partition' = 'ds=b')";
      if (spark.version().matches("4\\.[012]\\..*")) {
        assertFailure(() -> sql(union)).contains("can lose the options", "MaxComputeCatalog");
      } else {
        assertThat(sql(union)).containsExactlyInAnyOrder("9", "2", "2");
      }
    } finally {
      spark.sql("DROP TABLE kept");
    }
  }
}
