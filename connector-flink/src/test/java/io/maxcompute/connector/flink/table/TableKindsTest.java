package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.FlinkTest;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/** Clustered, transactional and auto-partitioned tables. */
class TableKindsTest extends FlinkTest {
  private static final String BY_DAY =
      " PARTITIONED BY (ds) WITH ('auto-partition' = 'trunc_time(ts, ''day'')')";
  private static final String FIRST = "TIMESTAMP '2026-01-01 23:00:00'";
  private static final String SECOND = "TIMESTAMP '2026-01-02 01:00:00'";

  private List<String> placed(String table) {
    return emulator.rows(table).stream()
        .map(values -> values.get(0) + " " + values.get(values.size() - 1))
        .sorted()
        .toList();
  }

  @Test
  void aClusteredTableTakesNoAppendButCanBeTruncated() {
    emulator.sql("CREATE TABLE c (id BIGINT, v STRING) CLUSTERED BY (id) INTO 4 BUCKETS");
    emulator.insert("c", rows(1, 1));

    for (TableEnvironment tables : List.of(sql(), sql(checkpointed(2)))) {
      assertThat(failure(() -> run(tables, "INSERT INTO c VALUES (2, 'x')")))
          .contains("only overwrites a clustered table");
    }
    assertThat(failure(() -> sink("c").build())).contains("only overwrites a clustered table");
    assertThat(emulator.requests()).allMatch(request -> request.method().equals("GET"));
    run(sql(), "TRUNCATE TABLE c");
    assertThat(emulator.count("c")).isZero();
  }

  @Test
  void aTransactionalTableIsOverwrittenAndReadWhetherOrNotTunnelServesIt() {
    emulator.sql(
        "CREATE TABLE x (id BIGINT) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("x", "ds=a", List.of(row(1)));
    TableEnvironment tables = sql();

    run(tables, "INSERT OVERWRITE x PARTITION (ds = 'a') VALUES (2)");
    int statements = emulator.sqlRuns().size();

    assertThat(query(tables, "SELECT ds, id FROM x")).containsExactly("a, 2");
    assertThat(emulator.sqlRuns()).hasSize(statements);
    emulator.behaviour().refuseTransactionalDownloads(true);
    assertThat(query(tables, "SELECT ds, id FROM x")).containsExactly("a, 2");
  }

  @Test
  void aGeneratedKeyIsDerivedInUtcAndMustAgreeWhereItIsGiven() {
    TableEnvironment batch = sql();
    batch.getConfig().set("table.local-time-zone", "Asia/Shanghai");
    run(batch, "CREATE TABLE a (id BIGINT, ts TIMESTAMP_LTZ(3), ds STRING)" + BY_DAY);
    TableEnvironment streaming = sql(checkpointed(2));
    streaming.getConfig().set("table.local-time-zone", "UTC");
    run(
        streaming,
        "CREATE TEMPORARY TABLE keyless (id BIGINT, ts TIMESTAMP(3))" + connector("table", "a"));

    run(
        batch,
        "INSERT INTO a (id, ts) VALUES (1, %s), (2, CAST(NULL AS TIMESTAMP))".formatted(SECOND));
    run(streaming, "INSERT INTO keyless VALUES (3, %s), (4, %s)".formatted(FIRST, SECOND));

    assertThat(
            failure(
                () -> run(batch, "INSERT INTO a VALUES (5, %s, '2026-01-02')".formatted(SECOND))))
        .contains("in UTC is '2026-01-01'");
    assertThat(placed("a"))
        .containsExactly("1 2026-01-01", "2 __NULL__", "3 2026-01-01", "4 2026-01-02");
    assertThat(query(batch, "SELECT id FROM a WHERE ds = '2026-01-01'"))
        .containsExactlyInAnyOrder("1", "3");
  }

  @Test
  void upsertsFindTheirGeneratedPartition() {
    emulator.insert("t", List.of(row(1, "a"), row(1, "b")));
    TableEnvironment tables = sql(checkpointed(2));
    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
    String create =
        "CREATE TABLE %s (id BIGINT, ts TIMESTAMP(9), ds STRING, PRIMARY KEY (%s) NOT ENFORCED)";
    run(tables, create.formatted("daily", "id, ds") + BY_DAY);
    run(tables, create.formatted("timed", "id, ts") + BY_DAY);
    String moving =
        "(SELECT id, CASE WHEN COUNT(*) = 1 THEN %s ELSE %s END AS ts FROM t GROUP BY id)"
            .formatted(FIRST, SECOND);

    run(
        tables,
        "CREATE TEMPORARY TABLE keyless (id BIGINT, ts TIMESTAMP(9))"
            + connector("table", "daily"));

    assertThat(failure(() -> run(tables, "INSERT INTO keyless SELECT * FROM " + moving)))
        .contains("Declare PRIMARY KEY (id, ds)");
    run(
        tables,
        "INSERT INTO keyless VALUES (7, %1$s), (7, %1$s), (7, %2$s)".formatted(FIRST, SECOND));
    run(
        tables,
        """
        EXECUTE STATEMENT SET BEGIN
        INSERT INTO daily SELECT id, ts, DATE_FORMAT(ts, 'yyyy-MM-dd') FROM %1$s;
        INSERT INTO timed (id, ts) SELECT id, ts FROM %1$s;
        END"""
            .formatted(moving));

    assertThat(placed("daily")).containsExactly("1 2026-01-02", "7 2026-01-01", "7 2026-01-02");
    assertThat(placed("timed")).containsExactly("1 2026-01-02");
  }
}
