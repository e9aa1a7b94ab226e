package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionedWriteTest extends SparkFixture {
  private static final String SESSION_MODE = "spark.sql.sources.partitionOverwriteMode";

  @BeforeEach
  void fillTwoPartitions() {
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);
  }

  private Dataset<Row> rows(String rows) {
    return values("id, v, ds", rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void appendsToThePartitionsThatTheRowsName(String route) {
    append(rows("(3, 'x', 'b'), (4, 'y', 'c'), (5, 'z', 'b')"))
        .option("sink.mode", route)
        .save("p");

    assertThat(stored("p"))
        .containsExactlyInAnyOrder("1,v1,a", "2,v2,b", "3,x,b", "4,y,c", "5,z,b");
    assertThat(emulator.tables()).containsExactly("p", "t");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(route.equals("direct") ? 2 : 1);
  }

  @Test
  void anInsertIntoANamedPartitionIsNotBilledAndThePlanSaysWhatIs() {
    String named = "INSERT INTO mc.demo.p PARTITION (ds = 'b') VALUES (3, 'x')";
    sql(named);

    assertThat(stored("p")).containsExactlyInAnyOrder("1,v1,a", "2,v2,b", "3,x,b");
    assertThat(emulator.requests(Operation.SUBMIT_SQL)).isEmpty();
    assertThat(sql("EXPLAIN " + named).get(0)).doesNotContain("billed");
    assertThat(sql("EXPLAIN INSERT INTO mc.demo.p VALUES (4, 'x', 'b')").get(0))
        .contains("staged, which is billed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void dynamicOverwriteKeepsOtherPartitionsWhereverTheModeIsSet(String route) {
    overwrite(rows("(3, 'x', 'b'), (4, 'x', 'b')"))
        .option("sink.mode", route)
        .option("partitionOverwriteMode", "dynamic")
        .save("p");
    assertThat(storedIds("p")).containsExactly(1L, 3L, 4L);

    spark.conf().set(SESSION_MODE, "dynamic");
    overwrite(rows("(5, 'x', 'b')")).option("sink.mode", route).save("p");
    assertThat(stored("p")).containsExactly("1,v1,a", "5,x,b");

    overwrite(rows("(6, 'x', 'b')"))
        .option("sink.mode", route)
        .option("partitionOverwriteMode", "STATIC")
        .save("p");
    assertThat(stored("p")).containsExactly("6,x,b");
  }

  @Test
  void catalogWritesFollowSparksOverwriteRules() throws Exception {
    rows("(3, 'x', 'b')")
        .write()
        .mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .insertInto("mc.demo.p");
    assertThat(stored("p")).containsExactly("1,v1,a", "3,x,b");

    rows("(4, 'x', 'b')").writeTo("mc.demo.p").overwritePartitions();
    rows("(5, 'x', 'a')").writeTo("mc.demo.p").overwrite(col("ds").equalTo("a"));
    assertThat(stored("p")).containsExactly("5,x,a", "4,x,b");

    spark.conf().set(SESSION_MODE, "dynamic");
    spark.sql("INSERT OVERWRITE mc.demo.p VALUES (6, 'x', 'b')");
    assertThat(stored("p")).containsExactly("5,x,a", "6,x,b");

    rows("(7, 'x', 'c')").writeTo("mc.demo.p").overwrite(lit(true));
    assertThat(stored("p")).containsExactly("7,x,c");
  }

  @Test
  void refusesAnOverwriteThatIsNotOfWholeNamedPartitions() {
    for (String condition :
        List.of("id = 1", "ds > 'a'", "ds = 'a' AND id = 1", "ds = 'a' OR ds = 'b'")) {
      assertFailure(() -> rows("(3, 'x', 'a')").writeTo("mc.demo.p").overwrite(expr(condition)))
          .contains("whole partitions");
    }
    assertFailure(
            () ->
                overwrite(rows("(3, 'x', 'a')"))
                    .option("partitionOverwriteMode", "dynamc")
                    .save("p"))
        .contains("'dynamc'");
    assertFailure(
            () ->
                rows("(3, 'x', 'a')")
                    .write()
                    .mode("overwrite")
                    .partitionBy("ds")
                    .option("partition", "ds=a")
                    .saveAsTable("mc.demo.p"))
        .contains("replace the whole table");
    assertThat(storedIds("p")).containsExactly(1L, 2L);
  }

  @ParameterizedTest
  @CsvSource({
    "static,auto,'3,x,n 4,y,n'",
    "static,direct,'3,x,n 4,y,n'",
    "dynamic,auto,'3,x,n 2,x,s 4,y,n'"
  })
  void aMixedOverwriteStaysInsideItsFixedKey(String mode, String route, String expected) {
    emulator.sql("CREATE TABLE m (id BIGINT) PARTITIONED BY (ds STRING, region STRING)");
    emulator.insert("m", "ds=x,region=n", List.of(row(1)));
    emulator.insert("m", "ds=x,region=s", List.of(row(2)));
    emulator.insert("m", "ds=y,region=n", List.of(row(4)));
    spark.conf().set(SESSION_MODE, mode);
    spark.conf().set("spark.sql.catalog.mc.sink.mode", route);

    spark.sql("INSERT OVERWRITE mc.demo.m PARTITION (ds = 'x', region) VALUES (3, 'n')");

    assertThat(stored("m")).containsExactly(expected.split(" "));
  }

  @Test
  void aStagedWritePublishesAllPartitionsOrNone() {
    emulator
        .faults()
        .on(Operation.SUBMIT_SQL)
        .sql("INSERT")
        .inject(Fault.failSql("out of resources"));

    assertFailure(() -> overwrite(rows("(3, 'x', 'b'), (4, 'y', 'c')")).save("p"))
        .contains("out of resources", "Nothing was published");
    assertThat(stored("p")).containsExactly("1,v1,a", "2,v2,b");
    assertThat(emulator.tables()).containsExactly("p", "t");
    assertThat(emulator.sqlRuns().get(0).sql()).contains("LIFECYCLE");
  }

  @Test
  void withoutTheRightToCreateTablesTheErrorNamesDirectMode() {
    emulator.behaviour().denyCreateTable(true);

    assertFailure(() -> append(rows("(3, 'x', 'c')")).save("p")).contains("sink.mode=direct");
    append(rows("(3, 'x', 'c')")).option("sink.mode", "direct").save("p");
    assertThat(storedIds("p")).isEqualTo(sequence(1, 3));
  }

  @Test
  void aFailureAmongDirectCommitsListsWhatWasPublished() {
    emulator.faults().on(Operation.COMMIT_UPLOAD).skip(1).inject(Fault.error(403, "NoPermission"));

    assertFailure(
            () ->
                append(rows("(3, 'x', 'c'), (3, 'x', 'd')"))
                    .option("sink.mode", "direct")
                    .save("p"))
        .containsPattern(
            "Published: \\W*" + emulator.requests(Operation.COMMIT_UPLOAD).get(0).partition())
        .containsPattern(
            "Not published: \\W*" + emulator.requests(Operation.COMMIT_UPLOAD).get(1).partition());
    assertThat(storedIds("p")).isEqualTo(sequence(1, 3));
    assertThat(emulator.requests(Operation.WRITE_BLOCK, Operation.COMMIT_UPLOAD))
        .extracting(Request::operation)
        .startsWith(Operation.WRITE_BLOCK, Operation.WRITE_BLOCK);
  }

  @Test
  void overwritesAClusteredTableAndRefusesToAppend() {
    emulator.sql(
        "CREATE TABLE c (id BIGINT, v STRING) CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS");
    assertFailure(() -> append(range(1, 5, 2)).save("c")).contains("only overwrites");
    assertFailure(() -> spark.sql("INSERT INTO mc.demo.c VALUES (1, 'a')"))
        .contains("only overwrites");
    assertThat(emulator.requests(Operation.CREATE_UPLOAD, Operation.SUBMIT_SQL)).isEmpty();
    overwrite(range(1, 5, 2)).save("c");

    assertThat(ids(reader().load("c"))).isEqualTo(sequence(1, 5));
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void partitionValuesComeBackAsTheyWentIn(String route) {
    emulator.sql("CREATE TABLE k (id BIGINT) PARTITIONED BY (s STRING, n BIGINT)");
    Dataset<Row> given =
        values(
            "id, s, n",
            "(1, '007', -5), (2, '2026-01-01 10:00', 9223372036854775807), (3, 'A.b_$#!@', 0)");
    append(given).option("sink.mode", route).save("k");
    append(values("id, s, n", "(4, DATE'2026-01-02', 1)")).option("sink.mode", route).save("k");

    assertThat(lines(reader().load("k").where("id < 4")))
        .containsExactlyInAnyOrderElementsOf(lines(given));
    assertThat(lines(reader().load("k").where("id = 4"))).containsExactly("4,2026-01-02,1");
  }

  @Test
  void refusesAPartitionValueThatWouldNotComeBack() {
    Map.of(
            "NULL",
            "NULL",
            "''",
            "''",
            "'a,b'",
            "'a,b'",
            "\"x' OR 1=1\"",
            "'x' OR 1=1'",
            "' a'",
            "' a'")
        .forEach(
            (literal, shown) ->
                assertFailure(
                        () -> append(rows("(3, 'x', 'c'), (4, 'y', " + literal + ")")).save("p"))
                    .contains("Cannot use " + shown + " for partition column ds"));

    assertThat(emulator.partitions("p")).containsExactly("ds=a", "ds=b");
  }

  @Test
  void leavesADoneMarkerAfterTheCommit() {
    append(rows("(3, 'x', 'c')")).option("sink.done-marker", true).save("p");

    assertThat(emulator.partitions("p")).contains("ds=c", "ds=c.done");
  }
}
