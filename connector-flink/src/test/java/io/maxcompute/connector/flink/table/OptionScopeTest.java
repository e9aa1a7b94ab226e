package io.maxcompute.connector.flink.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.FlinkTest;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/**
 * An option that would do nothing is refused where it was asked for, and passed over as a default.
 */
class OptionScopeTest extends FlinkTest {
  @Test
  void aHintThatDoesNotApplyIsRefused() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    TableEnvironment tables = sql();
    String read = "SELECT * FROM p %s";
    String append = "INSERT INTO t %s VALUES (1, 'a')";
    String lookup =
        "SELECT d.v FROM (SELECT id, PROCTIME() AS now FROM t) e JOIN p %s FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id";

    for (List<String> use :
        List.of(
            List.of(read, "sink.buffer-size", "1MB"),
            List.of(read, "sink.parallelism", "1"),
            List.of(read, "scan.late-rows", "skip"),
            List.of(read, "lifecycle", "3"),
            List.of(append, "lifecycle", "3"),
            List.of(append, "scan.streams", "1"),
            List.of(append, "lookup.cache", "FULL"),
            List.of(append, "sink.unknown-session", "skip"),
            List.of(lookup, "scan.parallelism", "1"),
            List.of("INSERT INTO d %s VALUES (1, 'a')", "sink.mode", "staged"),
            List.of("INSERT INTO d %s VALUES (1, 'a')", "sink.sequence-column", "missing"))) {
      String statement =
          use.get(0).formatted("/*+ OPTIONS('%s' = '%s') */".formatted(use.get(1), use.get(2)));
      assertThat(failure(() -> tables.explainSql(statement)))
          .as(statement)
          .contains("OptionException", use.get(1));
    }
    String streamingLookup = lookup.formatted("/*+ OPTIONS('scan.discovery-interval' = '1s') */");
    assertThat(failure(() -> sql(checkpointed(2)).explainSql(streamingLookup)))
        .contains("does not apply to a lookup");
  }

  @Test
  void aCatalogsOptionsAreDefaultsAndATablesServeItsReadsAndItsWrites() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("t", rows(1, 1));
    String catalog =
        "CREATE CATALOG lax WITH ('type' = 'maxcompute', %s)"
            .formatted(
                options(
                    "sink.done-marker", "true",
                    "sink.mode", "staged",
                    "sink.delete-column", "gone",
                    "scan.discovery-interval", "1 h"));
    TableEnvironment streaming = sql(checkpointed(2));
    TableEnvironment batch = sql();
    run(streaming, catalog);
    run(batch, catalog);
    run(
        batch,
        "CREATE TEMPORARY TABLE both_ways (id BIGINT, v STRING)"
            + connector("table", "t", "scan.streams", "1", "sink.buffer-size", "1MB"));

    run(streaming, "INSERT INTO lax.demo.d SELECT id + 1, v, 'a' FROM lax.demo.t");
    run(
        batch,
        "INSERT INTO both_ways SELECT id, v FROM lax.demo.d UNION ALL SELECT * FROM both_ways");

    assertThat(emulator.partitions("d")).containsExactly("ds=a");
    assertThat(ids("t")).containsExactly(1L, 1L, 2L);
  }
}
