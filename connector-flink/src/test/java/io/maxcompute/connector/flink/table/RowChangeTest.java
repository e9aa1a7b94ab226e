package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.service.SqlRun;
import io.maxcompute.connector.flink.FlinkTest;
import java.util.List;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** UPDATE and DELETE. */
class RowChangeTest extends FlinkTest {
  private StreamTableEnvironment tables;

  @BeforeEach
  void createTransactionalTables() {
    emulator.sql(
        """
        CREATE TABLE d (id BIGINT NOT NULL, v STRING, note STRING, PRIMARY KEY (id))
          PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true');
        CREATE TABLE x (id BIGINT, v STRING) TBLPROPERTIES ('transactional'='true')""");
    emulator.insert("d", "ds=a", List.of(row(1, "a", "n1"), row(2, "b", "n2")));
    emulator.insert("d", "ds=b", List.of(row(1, "c", "n3")));
    tables = sql();
  }

  @Test
  void anUpdateMovesRowsAndReadsOnlyWhatItNeeds() {
    run(tables, "UPDATE d SET id = id + 1, ds = IF(v = 'b', 'c', ds) WHERE ds = 'a'");
    run(tables, "DELETE FROM d WHERE v = 'c'");

    assertThat(emulator.rows("d"))
        .containsExactlyInAnyOrder(row(2L, "a", "n1", "a"), row(3L, "b", "n2", "c"));
    assertThat(
            emulator.sqlRuns().stream().map(SqlRun::sql).filter(sql -> sql.startsWith("SELECT `")))
        .hasSize(2)
        .noneMatch(sql -> sql.contains("`note`"));
  }

  @Test
  void maxComputeDeletesPartitionsAndTheRowsOfATableWithoutAKey() {
    emulator.insert("p", "ds=a", rows(1, 2));
    emulator.insert("p", "ds=b", rows(3, 3));
    emulator.insert("x", rows(1, 3));

    run(tables, "DELETE FROM p WHERE ds < 'b'");
    run(tables, "DELETE FROM x WHERE id > 2 OR v = 'v1'");

    assertThat(ids("p")).containsExactly(3L);
    assertThat(ids("x")).containsExactly(2L);
    assertThat(emulator.requests(Operation.READ)).isEmpty();
  }

  @Test
  void whatCannotBeDoneIsRefusedWithAWayOut() {
    assertThat(failure(() -> run(tables, "DELETE FROM p WHERE ds = 'a' AND id = 1")))
        .contains("INSERT OVERWRITE");
    assertThat(failure(() -> run(tables, "UPDATE x SET v = 'a'"))).contains("MaxCompute's own SQL");
    assertThat(failure(() -> run(tables, "DELETE FROM d /*+ OPTIONS('partition' = 'ds=b') */")))
        .contains("Cannot use the hint 'partition'");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void aDeleteTakesAConditionOnAFieldOfARow() {
    emulator.sql(
        "CREATE TABLE n (id BIGINT NOT NULL, s STRUCT<a:BIGINT>, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("n", List.of(row(1, row(5)), row(2, row(6))));

    run(tables, "DELETE FROM n WHERE s.a > 5");

    assertThat(ids("n")).containsExactly(1L);
  }

  @Test
  void noRowMovesIntoAPartitionThatSqlWouldSpellAnotherWay() {
    emulator.sql(
        "CREATE TABLE c (id BIGINT NOT NULL, PRIMARY KEY (id)) PARTITIONED BY (k CHAR(2)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("c", "k=a", List.of(row(1)));

    assertThat(failure(() -> run(tables, "UPDATE c SET id = 2"))).contains("[k=a ] beside [k=a]");
    assertThat(emulator.partitions("c")).containsExactly("k=a");
    assertThat(ids("c")).containsExactly(1L);
  }
}
