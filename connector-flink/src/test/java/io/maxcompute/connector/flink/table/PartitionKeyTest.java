package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.FlinkTest;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/** Partition values mean what their type says, whatever text is stored. */
class PartitionKeyTest extends FlinkTest {
  /** Each query's ids after its number, from one job. */
  private static List<String> ids(TableEnvironment tables, String... fromAndWhere) {
    return query(
        tables,
        IntStream.range(0, fromAndWhere.length)
            .mapToObj(i -> "SELECT %d, x.id FROM %s".formatted(i, fromAndWhere[i]))
            .collect(Collectors.joining(" UNION ALL ")));
  }

  @Test
  void anIntegerKeyMatchesEverySpellingAndTextInItFailsOnlyTheReadsThatTouchIt() {
    emulator.sql("CREATE TABLE h (id BIGINT) PARTITIONED BY (ds STRING, hh BIGINT)");
    emulator.insert("h", "ds=a,hh=01", List.of(row(1)));
    emulator.insert("h", "ds=a,hh=2", List.of(row(2)));
    emulator.insert("h", "ds=b,hh=late", List.of(row(3)));
    emulator.insert("t", List.of(row(1, "x"), row(5, "y")));
    TableEnvironment tables = sql();
    String columns = " (id BIGINT, ds STRING, HH BIGINT)";
    run(tables, "CREATE TEMPORARY TABLE flat" + columns + connector("table", "h"));
    run(
        tables,
        "CREATE TEMPORARY TABLE keyed"
            + columns
            + " PARTITIONED BY (ds, HH)"
            + connector("table", "h"));

    assertThat(
            ids(
                tables,
                "h x WHERE hh = 1",
                "h x WHERE ds = 'a' AND hh = 1",
                "h x WHERE MOD(hh, 2) = 1",
                "h /*+ OPTIONS('partition' = 'hh=001') */ x",
                "flat x WHERE NOT (HH > 1)",
                "keyed x WHERE HH <> 2",
                "keyed x WHERE UPPER(ds) = 'A' AND id = 1"))
        .containsExactlyInAnyOrder("0, 1", "1, 1", "2, 1", "3, 1", "4, 1", "5, 1", "6, 1");
    emulator.clearRequests();
    assertThat(ids(tables, "h x JOIN t ON x.hh = t.id WHERE t.v = 'x'")).containsExactly("0, 1");
    assertThat(downloaded("h")).containsOnly("ds=a,hh=01");
    assertThat(query(tables, "SHOW PARTITIONS h")).contains("ds=b/hh=late", "ds=a/hh=01");
    assertThat(failure(() -> query(tables, "SELECT * FROM h WHERE ds = 'b'")))
        .contains("'late'", "partition column hh");
  }

  @Test
  void writesAndPartitionStatementsFindTheStoredSpelling() {
    emulator.sql("CREATE TABLE h (id BIGINT) PARTITIONED BY (hh INT)");
    emulator.insert("h", "hh=01", List.of(row(1)));
    emulator.insert("h", "hh=02", List.of(row(2)));
    emulator.insert("h", "hh=03", List.of(row(3)));
    emulator.clock().advance(Duration.ofSeconds(2));
    TableEnvironment tables = sql();

    run(tables, "INSERT OVERWRITE h PARTITION (hh = 1) VALUES (4)");
    run(tables, "INSERT OVERWRITE h VALUES (5, 2), (6, 4)");
    run(tables, "ALTER TABLE h DROP PARTITION (hh = 3)");
    run(tables, "ALTER TABLE h ADD IF NOT EXISTS PARTITION (hh = 1)");

    assertThat(emulator.rows("h")).containsExactlyInAnyOrder(row(4L, 1), row(5L, 2), row(6L, 4));
    assertThat(emulator.partitions("h")).filteredOn(name -> name.endsWith("1")).hasSize(1);
  }

  @Test
  void aCharKeyIsPaddedAndComparedLikeACharColumn() {
    emulator.sql(
        "CREATE TABLE c (id BIGINT, plain CHAR(3)) PARTITIONED BY (k CHAR(3));"
            + "CREATE TABLE x (id BIGINT, plain CHAR(3)) PARTITIONED BY (k CHAR(3)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("x", "k=a", List.of(row(3, "a")));
    TableEnvironment tables = sql();
    run(tables, "INSERT INTO c PARTITION (k = 'a') VALUES (1, 'a')");
    run(tables, "INSERT INTO c VALUES (2, 'a', 'a')");

    assertThat(
            ids(
                tables,
                "c x WHERE k = plain",
                "x WHERE k = plain",
                "c x WHERE k = 'a  ' AND plain = 'a  '",
                "c x WHERE CHAR_LENGTH(k) = 3",
                "c x WHERE k = 'a'",
                "c x WHERE plain = 'a'",
                "x WHERE k = max_pt('x')"))
        .containsExactlyInAnyOrder("0, 1", "0, 2", "1, 3", "2, 1", "2, 2", "3, 1", "3, 2", "6, 3");
  }

  @Test
  void noFilterOrScanSeesADoneMarker() {
    TableEnvironment tables = sql();
    run(
        tables,
        "INSERT INTO p /*+ OPTIONS('sink.done-marker' = 'true') */ VALUES (1, 'x', '20260101'), (2, 'y', '20260102')");
    run(
        tables,
        "CREATE TEMPORARY TABLE keyed (id BIGINT, ds STRING) PARTITIONED BY (ds)"
            + connector("table", "p"));
    assertThat(emulator.partitions("p")).contains("ds=20260102.done");

    assertThat(
            ids(
                tables,
                "p x WHERE CAST(ds AS INT) > 20260101",
                "keyed x WHERE CAST(ds AS INT) > 20260101",
                "p x WHERE ds = max_pt('p')",
                "p x"))
        .containsExactlyInAnyOrder("0, 2", "1, 2", "2, 2", "3, 1", "3, 2");
    assertThat(downloaded("p")).containsOnly("ds=20260101", "ds=20260102");

    run(tables, "ALTER TABLE p DROP PARTITION (ds = '20260102.done')");
    assertThat(emulator.partitions("p")).doesNotContain("ds=20260102.done");
    assertThat(emulator.partitions("p")).contains("ds=20260101.done");
    run(tables, "ALTER TABLE p DROP PARTITION (ds = '20260101')");
    assertThat(emulator.partitions("p")).doesNotContain("ds=20260101", "ds=20260101.done");
  }
}
