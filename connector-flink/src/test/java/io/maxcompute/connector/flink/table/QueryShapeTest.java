package io.maxcompute.connector.flink.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.flink.FlinkTest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Flink builds a table again when it merges scans or loads a plan. It must stay the same table. */
class QueryShapeTest extends FlinkTest {
  private static final String SELF_JOIN =
      "SELECT a.id, b.v FROM %1$s a JOIN (SELECT v FROM %1$s) b ON b.v = 'v' || CAST(a.id AS STRING)";

  @BeforeEach
  void fill() {
    emulator.insert("p", "ds=a", rows(1, 1));
    emulator.insert("p", "ds=b", rows(2, 2));
  }

  @Test
  void aTemporaryTableUnderTheCatalogKeepsItsConnectorAndItsOwnOptions() {
    TableEnvironment tables = sql(batch(2));
    run(tables, "CREATE TEMPORARY TABLE f (id BIGINT, v STRING)" + files("f"));
    run(tables, "INSERT INTO f VALUES (7, 'v7')");
    run(
        tables,
        "CREATE CATALOG endless WITH ('type' = 'maxcompute', %s)"
            .formatted(options("scan.discovery-interval", "1 h", "project", "missing")));
    run(
        tables,
        "CREATE TEMPORARY TABLE endless.missing.own (id BIGINT, v STRING)"
            + connector("table", "p"));

    assertThat(
            query(
                tables,
                SELF_JOIN.formatted("f")
                    + " UNION ALL "
                    + SELF_JOIN.formatted("endless.missing.own")))
        .containsExactlyInAnyOrder("7, v7", "1, v1", "2, v2");
  }

  @Test
  void scansThatFlinkMergesKeepTheirHints() {
    TableEnvironment tables = sql(batch(2));
    run(
        tables,
        "CREATE TEMPORARY TABLE default_catalog.default_database.p (id BIGINT, v STRING)"
            + connector());
    String twice = "SELECT CAST(id AS STRING) FROM %1$s UNION ALL SELECT v FROM %1$s";
    String select =
        Stream.of("p", "default_catalog.default_database.p")
            .flatMap(
                table ->
                    Stream.of("a", "b")
                        .map(ds -> table + " /*+ OPTIONS('partition' = 'ds=" + ds + "') */"))
            .map(twice::formatted)
            .collect(Collectors.joining(" UNION ALL "));

    assertThat(query(tables, select))
        .containsExactlyInAnyOrder("1", "v1", "2", "v2", "1", "v1", "2", "v2");
    assertThat(downloaded("p")).hasSize(4);
  }

  @Test
  void aHintThatNamesAnotherTableIsPrunedByThatTablesPartitions() {
    emulator.sql("CREATE TABLE q (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    emulator.insert("q", "ds=c", rows(3, 3));

    assertThat(query(sql(), "SELECT id FROM p /*+ OPTIONS('table' = 'q') */ WHERE ds > 'a'"))
        .containsExactly("3");
  }

  @Test
  void aCompiledPlanRunsInAnotherSessionWithItsHints() throws Exception {
    emulator.sql("CREATE TABLE copy (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    emulator.insert("copy", "ds=old", rows(9, 9));
    String plan =
        sql(checkpointed(2))
            .compilePlanSql(
                """
                INSERT INTO copy /*+ OPTIONS('table' = 'demo.p') */
                SELECT id, v, ds FROM p /*+ OPTIONS('partition' = 'ds=b') */
                UNION ALL SELECT -id, v, ds FROM p""")
            .asJsonString();

    sql(checkpointed(2)).executePlan(PlanReference.fromJsonString(plan)).await();

    assertThat(plan).doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(ids("copy")).containsExactly(9L);
    assertThat(ids("p")).containsExactly(-2L, -1L, 1L, 2L, 2L);
  }

  @Test
  void aCompiledPlanFindsTheCatalogOrATemporaryTableHoweverLittleItStores() throws Exception {
    TableEnvironment tables = sql(checkpointed(2));
    run(
        tables,
        "CREATE TEMPORARY TABLE five (id BIGINT, v STRING) WITH ('connector' = 'datagen',"
            + " 'fields.id.kind' = 'sequence', 'fields.id.start' = '5', 'fields.id.end' = '5')");
    tables.getConfig().set("table.plan.compile.catalog-objects", "IDENTIFIER");

    tables
        .executePlan(
            PlanReference.fromJsonString(
                tables.compilePlanSql("INSERT INTO t SELECT * FROM five").asJsonString()))
        .await();

    assertThat(ids("t")).containsExactly(5L);
  }

  @Test
  void aPlanThatWouldLoseAHintOrItsCatalogIsRefused() {
    TableEnvironment tables = sql(checkpointed(2));
    run(tables, "CREATE TEMPORARY TABLE x (id BIGINT, v STRING)" + connector("table", "p"));
    String hinted = "x /*+ OPTIONS('partition' = 'ds=a') */";
    String compile = "COMPILE PLAN '%s' FOR ".formatted(directory.resolve("plan.json"));
    PlanReference plan =
        PlanReference.fromJsonString(
            tables.compilePlanSql("INSERT INTO t SELECT id, v FROM p").asJsonString());

    assertThat(failure(() -> run(tables, compile + "INSERT INTO t SELECT * FROM " + hinted)))
        .contains("would not keep the hint", "[partition]");

    tables.getConfig().set("table.plan.restore.catalog-objects", "ALL_ENFORCED");
    assertThat(failure(() -> tables.executePlan(plan)))
        .contains("table.plan.restore.catalog-objects", "ALL");
    assertThat(emulator.requests()).allMatch(request -> request.method().equals("GET"));
  }
}
