package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.FlinkTest;
import java.util.List;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlWriteTest extends FlinkTest {
  @Test
  void appendsThroughOneSessionAndOneBlock() {
    emulator.insert("p", "ds=a", rows(1, 30));
    emulator.insert("t", rows(0, 0));

    run(sql(), "INSERT INTO t /*+ OPTIONS('sink.parallelism' = '3') */ SELECT id, v FROM p");

    assertThat(emulator.rows("t")).containsExactlyInAnyOrderElementsOf(rows(0, 30));
    assertThat(emulator.requests(Operation.CREATE_UPLOAD)).hasSize(1);
    assertThat(emulator.requests(Operation.WRITE_BLOCK)).hasSize(1);
    assertThat(emulator.requests(Operation.COMMIT_UPLOAD)).hasSize(1);
  }

  @Test
  void overwritesATableWithItsOwnRowsAndWithNone() {
    emulator.insert("t", rows(1, 3));
    TableEnvironment tables = sql();

    run(tables, "INSERT OVERWRITE t SELECT * FROM t WHERE id > 1");
    assertThat(ids("t")).containsExactly(2L, 3L);

    run(tables, "INSERT OVERWRITE t SELECT * FROM t WHERE id > 9");
    assertThat(ids("t")).isEmpty();
  }

  @Test
  void aStaticOverwriteTouchesOnlyItsPartitionAndCanLeaveAMarker() {
    emulator.insert("p", "ds=a", rows(1, 1));
    emulator.insert("p", "ds=b", rows(2, 2));

    run(
        sql(),
        "INSERT OVERWRITE p /*+ OPTIONS('sink.done-marker' = 'true') */ PARTITION (ds = 'b') VALUES (3, 'x')");

    assertThat(emulator.rows("p")).containsExactlyInAnyOrder(row(1L, "v1", "a"), row(3L, "x", "b"));
    assertThat(emulator.partitions("p")).containsExactly("ds=a", "ds=b", "ds=b.done");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "direct"})
  void aMixedOverwriteReplacesOnlyThePartitionsThatGetRows(String mode) {
    emulator.sql("CREATE TABLE m (id BIGINT) PARTITIONED BY (ds STRING, h INT)");
    emulator.insert("m", "ds=a,h=1", List.of(row(1)));
    emulator.insert("m", "ds=a,h=2", List.of(row(2)));
    emulator.insert("m", "ds=b,h=2", List.of(row(3)));

    run(
        sql(),
        "INSERT OVERWRITE m /*+ OPTIONS('sink.mode' = '"
            + mode
            + "', 'sink.parallelism' = '2') */ PARTITION (ds = 'a')"
            + " VALUES (4, 2), (5, 2), (6, 3)");

    assertThat(emulator.rows("m"))
        .containsExactlyInAnyOrder(
            row(1L, "a", 1), row(4L, "a", 2), row(5L, "a", 2), row(6L, "a", 3), row(3L, "b", 2));
    assertThat(emulator.tables()).containsExactly("m", "p", "t");
  }

  @Test
  void theOptionFixesAPartitionThatTheTableNeedNotDeclare() {
    TableEnvironment tables = sql(cluster().environment(1));
    tables.executeSql(
        "CREATE TEMPORARY TABLE x (V STRING, id INT)"
            + connector("table", "p", "partition", "ds=a"));

    run(tables, "INSERT INTO x VALUES ('one', 1)");
    assertThat(
            failure(
                () ->
                    run(
                        tables,
                        "INSERT INTO p /*+ OPTIONS('partition' = 'ds=a') */ VALUES (2, 'two', 'b')")))
        .contains("'b' in column ds", "partition ds=a");

    assertThat(emulator.rows("p")).containsExactly(row(1L, "one", "a"));
  }

  @Test
  void explainChangesNothingAndShowsNoSecret() {
    String plan =
        sql()
            .explainSql(
                "INSERT OVERWRITE p SELECT id, v, v FROM t", ExplainDetail.JSON_EXECUTION_PLAN);
    assertThat(plan).contains("Upload").doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(emulator.requests()).allMatch(request -> request.method().equals("GET"));
  }

  @Test
  void whatAStreamCannotDoIsRefusedBeforeItStarts() {
    TableEnvironment tables = sql(checkpointed(1));
    assertThat(failure(() -> run(tables, "INSERT INTO t SELECT COUNT(*), v FROM p GROUP BY v")))
        .contains("doesn't support consuming update changes");
    assertThat(failure(() -> run(tables, "INSERT OVERWRITE t SELECT id, v FROM p")))
        .contains("execution.runtime-mode=batch");
    assertThat(
            failure(
                () ->
                    run(
                        tables,
                        "INSERT INTO p /*+ OPTIONS('sink.done-marker' = 'true') */ VALUES (1, 'a', 'a')")))
        .contains("sink.done-marker");
    assertThat(
            failure(
                () ->
                    run(
                        sql(cluster().environment(1)),
                        "INSERT INTO t SELECT id, v FROM p /*+ OPTIONS('scan.discovery-interval' = '1s') */")))
        .contains("checkpoints are off", "execution.checkpointing.interval");
    assertThat(emulator.requests()).allMatch(request -> request.method().equals("GET"));
  }
}
