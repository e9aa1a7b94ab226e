package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.FlinkTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SqlReadTest extends FlinkTest {
  @BeforeEach
  void fill() {
    emulator.insert("p", "ds=a", rows(1, 3));
    emulator.insert("p", "ds=b", rows(4, 6));
    emulator.insert("p", "ds=c", rows(7, 9));
  }

  @Test
  void readsOnlyTheColumnsAndPartitionsThatAreUsed() {
    TableEnvironment tables = sql();
    tables.executeSql(
        "CREATE TEMPORARY TABLE x (DS STRING, v STRING, Id BIGINT) PARTITIONED BY (DS)"
            + connector("table", "p"));
    String select = "SELECT Id, DS FROM x WHERE UPPER(DS) LIKE 'B%'";

    assertThat(tables.explainSql(select, ExplainDetail.JSON_EXECUTION_PLAN))
        .contains("DS=b")
        .doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(downloaded("p")).isEmpty();

    assertThat(query(tables, select)).containsExactly("4, b", "5, b", "6, b");
    assertThat(downloaded("p")).containsExactly("ds=b");
    assertThat(emulator.requests(Operation.READ))
        .extracting(read -> read.params().get("columns"))
        .containsOnly("id");
  }

  @Test
  void prunesATableThatWasDeclaredWithoutItsPartitioning() {
    TableEnvironment tables = sql();
    tables.useCatalog("default_catalog");
    tables.executeSql("CREATE TABLE p (id BIGINT, ds STRING)" + connector());
    assertThat(query(tables, "SELECT id FROM p WHERE ds > 'b' AND id <> 8"))
        .containsExactly("7", "9");
    assertThat(downloaded("p")).containsExactly("ds=c");
  }

  @Test
  void equalityOnTheLeadingKeyNarrowsTheListing() {
    emulator.sql("CREATE TABLE wide (id BIGINT) PARTITIONED BY (ds STRING, h INT)");
    emulator.addPartitions(
        "wide",
        IntStream.range(0, 60_000).mapToObj(i -> "ds=d" + i / 24 + ",h=" + i % 24).toList());

    String plan = sql().explainSql("SELECT id FROM wide WHERE ds = 'd7' AND h BETWEEN 9 AND 10");

    assertThat(plan).contains("{ds=d7, h=9}", "{ds=d7, h=10}").doesNotContain("h=11", "h=8");
    assertThat(emulator.requests(Operation.LIST_PARTITIONS))
        .isNotEmpty()
        .allMatch(listing -> listing.partition().contains("d7"));
  }

  @Test
  void pruningKeepsTheRowsThatFlinksOwnFilterKeeps() {
    emulator.sql(
        "CREATE TABLE keyed (id BIGINT) PARTITIONED BY (ds STRING, h INT); CREATE TABLE flat (id BIGINT, ds STRING, h INT)");
    long id = 0;
    for (String ds : List.of("10", "9", "a", "ab", "B")) {
      for (int h : List.of(-1, 2, 10)) {
        emulator.insert("keyed", "ds=" + ds + ",h=" + h, List.of(row(++id)));
        emulator.insert("flat", List.of(row(id, ds, h)));
      }
    }
    List<String> atoms =
        List.of(
            "ds > '9'",
            "'a' >= ds",
            "ds <> 'ab'",
            "ds IN ('a', 'ab', '10')",
            "ds NOT IN ('B', '9')",
            "ds IS NULL",
            "ds = 'a '",
            "ds LIKE 'a%'",
            "TRY_CAST(ds AS INT) > 9",
            "h < 10",
            "h = 2",
            "h > 1.5",
            "2 <= h",
            "h BETWEEN -1 AND 2",
            "h = CAST(NULL AS INT)");
    Random random = new Random(7);
    List<String> predicates = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      Supplier<String> atom = () -> atoms.get(random.nextInt(atoms.size()));
      String mixed =
          (i % 3 == 0 ? "NOT " : "")
              + "("
              + atom.get()
              + (random.nextBoolean() ? " OR " : " AND ")
              + atom.get()
              + ")";
      predicates.add(i % 2 == 0 ? "ds = 'a' AND " + mixed : mixed);
    }
    TableEnvironment tables = sql(batch(1));
    tables.executeSql(
        "CREATE TEMPORARY TABLE undeclared (id BIGINT, ds STRING, h INT)"
            + connector("table", "keyed"));
    Function<String, List<String>> matches =
        table ->
            query(
                tables,
                IntStream.range(0, predicates.size())
                    .mapToObj(
                        i -> "SELECT " + i + ", id FROM " + table + " WHERE " + predicates.get(i))
                    .collect(Collectors.joining(" UNION ALL ")));

    List<String> expected = matches.apply("flat");
    assertThat(expected).hasSizeGreaterThan(10);
    assertThat(matches.apply("keyed"))
        .as("%s", predicates)
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(matches.apply("undeclared"))
        .as("%s", predicates)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aJoinOpensOnlyThePartitionsThatItsOtherSideHas() {
    emulator.insert("t", List.of(row(1, "a"), row(2, "c"), row(3, "z")));
    assertThat(query(sql(), "SELECT p.id FROM p JOIN t ON p.ds = t.v WHERE t.id > 1"))
        .containsExactlyInAnyOrder("7", "8", "9");
    assertThat(downloaded("p")).containsExactly("ds=c");
  }

  @Test
  void countsWithoutDownloading() {
    emulator.generate("p", "ds=huge", 5_000_000_000L, id -> row(id, "v"));
    TableEnvironment tables = sql(batch(1));
    assertThat(query(tables, "SELECT COUNT(*) FROM p WHERE ds <> 'a'"))
        .containsExactly("5000000006");
    assertThat(query(tables, "SELECT COUNT(*) FROM t")).containsExactly("0");
    assertThat(emulator.requests(Operation.READ)).isEmpty();
  }

  @Test
  void aLimitOpensAndReadsNoMoreThanItNeeds() {
    assertThat(query(sql(), "SELECT id FROM p LIMIT 2")).containsExactly("1", "2");
    assertThat(downloaded("p")).containsExactly("ds=a");
    assertThat(emulator.requests(Operation.READ))
        .extracting(read -> read.params().get("rowrange"))
        .containsExactly("(0,2)");
  }

  @Test
  void aSmallPartitionOfALargeTableIsBroadcast() {
    emulator.generate("p", "ds=huge", 50_000_000, id -> row(id, "v"));
    emulator.generate("t", "", 50_000_000, id -> row(id, "v"));
    TableEnvironment tables = sql();
    String join = "SELECT t.v, p.v FROM t JOIN p ON t.id = p.id WHERE p.ds = ";
    assertThat(tables.explainSql(join + "'a'")).contains("distribution=[broadcast]");
    assertThat(tables.explainSql(join + "'huge'")).doesNotContain("distribution=[broadcast]");
  }

  @Test
  void maxPtIsTheNewestPartitionWithRows() {
    emulator.addPartitions("p", List.of("ds=d"));
    assertThat(
            query(
                sql(),
                "SELECT id FROM p /*+ OPTIONS('partition' = 'max_pt()') */ WHERE id < 9 UNION ALL SELECT -id FROM p WHERE ds = max_pt('p')"))
        .containsExactlyInAnyOrder("7", "8", "-7", "-8", "-9");
    assertThat(read("p")).containsOnly("ds=c");
  }

  @Test
  void aQueryRunsOnceWithTheJobAndHasNoRowCap() {
    emulator.generate("t", "", 12_000, id -> row(id, "v"));
    TableEnvironment tables = sql();
    tables.executeSql(
        "CREATE TEMPORARY TABLE q (twice BIGINT)"
            + connector(
                "query",
                "SELECT v, id * 2 AS twice FROM t",
                "scan.split-size",
                "64KB",
                "sql.odps.sql.allow.fullscan",
                "true"));
    String select = "SELECT COUNT(*), MAX(twice) FROM q";

    tables.explainSql(select);
    assertThat(emulator.sqlRuns()).isEmpty();

    assertThat(query(tables, select)).containsExactly("12000, 23998");
    assertThat(emulator.sqlRuns()).singleElement().asString().contains("odps.sql.allow.fullscan");
    assertThat(emulator.requests(Operation.READ)).hasSizeGreaterThan(1);
  }

  @Test
  void viewsAndDeltaTablesAreReadThroughSql() {
    emulator.sql(
        "CREATE VIEW w AS SELECT id, v FROM p WHERE ds = 'a';"
            + "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("d", "ds=a", rows(10, 10));
    emulator.insert("d", "ds=b", rows(11, 11));
    TableEnvironment tables = sql();

    assertThat(query(tables, "SELECT id, v FROM w UNION ALL SELECT id, ds FROM d WHERE ds = 'b'"))
        .containsExactlyInAnyOrder("1, v1", "2, v2", "3, v3", "11, b");

    emulator.protect(Emulator.PROJECT);
    assertThat(failure(() -> query(tables, "SELECT id FROM w"))).containsIgnoringCase("protection");
  }

  @Test
  void aSchemaThatDisagreesFailsAtPlanningAndNamesEveryColumn() {
    TableEnvironment tables = sql();
    tables.executeSql("CREATE TEMPORARY TABLE x (id INT, vv STRING)" + connector("table", "t"));
    tables.executeSql(
        "CREATE TEMPORARY TABLE y (id BIGINT) PARTITIONED BY (id)" + connector("table", "t"));
    tables.executeSql("CREATE TEMPORARY TABLE z (id BIGINT)" + connector("table", "t"));

    assertThat(failure(() -> tables.explainSql("SELECT * FROM x")))
        .contains("demo.t", "Column id is declared as INT but is BIGINT", "no column vv")
        .doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(failure(() -> tables.explainSql("SELECT * FROM y"))).contains("PARTITIONED BY id");
    assertThat(failure(() -> tables.explainSql("INSERT INTO z VALUES (1)")))
        .contains("Column v is missing");
  }

  @Test
  void optionsThatWouldDoNothingAreRefused() {
    TableEnvironment tables = sql();
    Function<String, String> refusal =
        option ->
            failure(() -> tables.explainSql("SELECT * FROM p /*+ OPTIONS(" + option + ") */"));
    assertThat(refusal.apply("'sink.paralelism' = '2'"))
        .contains("Did you mean 'sink.parallelism'");
    assertThat(refusal.apply("'scan.streams' = 'many'"))
        .contains("'many' for option 'scan.streams'");
    assertThat(refusal.apply("'sink.delete-column' = 'v'")).contains("is for Spark");
    assertThat(refusal.apply("'scan.start-partition' = 'ds=b'"))
        .contains("scan.discovery-interval");
  }

  @Test
  void aNullInAColumnDeclaredNotNullIsAnErrorAndNeverAZero() {
    emulator.insert("t", List.of(row(null, "a")));
    TableEnvironment tables = sql();
    tables.executeSql("CREATE TEMPORARY TABLE x (id BIGINT NOT NULL)" + connector("table", "t"));
    assertThat(failure(() -> query(tables, "SELECT id + 1 FROM x"))).contains("NULL in column id");
  }
}
