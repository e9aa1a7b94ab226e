package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

class LookupTest extends FlinkTest {
  @Test
  void theCacheReloadsInTheBackgroundAndFollowsTheNewestPartition() throws Exception {
    emulator.insert("p", "ds=1", List.of(row(1, "old"), row(2, "other")));
    Feed feed = new Feed();
    StreamExecutionEnvironment env = cluster().environment(1);
    StreamTableEnvironment tables = sql(env);
    tables.createTemporaryView(
        "events",
        feed.stream(env, T),
        Schema.newBuilder().columnByExpression("now", "PROCTIME()").build());
    tables.executeSql(
        "CREATE TEMPORARY TABLE dim (id BIGINT, v STRING, ds STRING) PARTITIONED BY (ds)"
            + connector(
                "table",
                "p",
                "partition",
                "max_pt()",
                "lookup.full-cache.periodic-reload.interval",
                "100ms"));

    try (CloseableIterator<Row> joined =
        tables
            .executeSql(
                "SELECT e.id, d.v, d.ds FROM events e LEFT JOIN dim FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id AND d.ds > '0'")
            .collect()) {
      feed.insert(1L, "");
      feed.insert(3L, "");
      assertThat(List.of(joined.next(), joined.next()))
          .containsExactly(Row.of(1L, "old", "1"), Row.of(3L, null, null));

      emulator.insert("p", "ds=2", List.of(row(1, "new")));
      Cluster.await("a whole reload", () -> Collections.frequency(read("p"), "ds=2") > 1);
      feed.insert(1L, "");
      feed.insert(2L, "");
      assertThat(List.of(joined.next(), joined.next()))
          .containsExactly(Row.of(1L, "new", "2"), Row.of(2L, null, null));
    }
  }

  @Test
  void aFailedReloadKeepsTheLastRowsAndIsTriedAgain() {
    emulator.sql("CREATE TABLE dim (id BIGINT, v STRING)");
    emulator.insert("dim", List.of(row(1, "old")));
    emulator
        .faults()
        .on(Operation.CREATE_DOWNLOAD)
        .skip(1)
        .inject(Fault.error(403, "NoPermission"));
    Feed feed = new Feed();
    Job job = enrich(feed, "");
    Cluster.await("failed reloads", () -> job.gauge("numLoadFailures") >= 4);
    assertThat(job.gauge("cacheAgeMillis")).isGreaterThan(100);
    feed.insert(1L, "");
    job.checkpoint();

    emulator.overwrite("dim", "", List.of(row(1, "new")));
    emulator.faults().clear();
    // Both tasks report the one cache.
    Cluster.await("a reload", () -> job.gauge("loadCount") >= 4);
    feed.insert(1L, "");
    job.stopWithSavepoint(directory);
    assertThat(emulator.rows("t")).containsExactly(row(1L, "old"), row(1L, "new"));
  }

  @Test
  void reloadsThatFailForTooLongFailTheLookup() {
    emulator.sql("CREATE TABLE dim (id BIGINT, v STRING)");
    emulator
        .faults()
        .on(Operation.CREATE_DOWNLOAD)
        .skip(1)
        .inject(Fault.error(403, "NoPermission"));
    Feed feed = new Feed();
    Job job = enrich(feed, ", 'lookup.full-cache.failure-timeout' = '50ms'");
    Cluster.await("failed reloads", () -> job.gauge("numLoadFailures") >= 6);
    feed.add(Feed.of(RowKind.INSERT, 1L, ""));
    assertThat(job.awaitFailure()).contains("demo.dim", "failure-timeout", "NoPermission");
  }

  @Test
  void keysOfOtherTypesAndLiteralsMatch() {
    emulator.sql(
        """
        CREATE TABLE dim (n INT, d DECIMAL(30,2), ts TIMESTAMP_NTZ, c VARCHAR(9), v STRING);
        CREATE TABLE facts (n SMALLINT, d DECIMAL(10,1), ts TIMESTAMP_NTZ)""");
    LocalDateTime time = LocalDateTime.of(2026, 1, 2, 3, 4, 5, 6);
    emulator.insert(
        "dim",
        List.of(
            row(1, new BigDecimal("2.50"), time, "a", "hit"),
            row(1, new BigDecimal("2.50"), time, "b", "miss"),
            row(null, null, null, "a", "null")));
    emulator.insert("facts", List.of(row(1, new BigDecimal("2.5"), time), row(null, null, null)));
    assertThat(
            query(
                sql(),
                """
        SELECT d.v FROM (SELECT *, PROCTIME() AS now FROM facts) f JOIN dim FOR SYSTEM_TIME AS OF f.now d
        ON d.c = 'a' AND f.ts = d.ts AND CAST(f.d AS DECIMAL(30,2)) = d.d AND f.n = d.n"""))
        .containsExactly("hit");
  }

  private Job enrich(Feed feed, String moreOptions) {
    StreamExecutionEnvironment env = checkpointed(2);
    StreamTableEnvironment tables = sql(env);
    tables.createTemporaryView(
        "events",
        feed.stream(env, T).rebalance().filter(event -> true),
        Schema.newBuilder().columnByExpression("now", "PROCTIME()").build());
    Job job =
        start(
            tables,
            """
        INSERT INTO t SELECT e.id, d.v FROM events e
        JOIN dim /*+ OPTIONS('lookup.full-cache.periodic-reload.interval' = '100ms'%s) */
          FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id"""
                .formatted(moreOptions));
    job.awaitRunning();
    return job;
  }

  @Test
  void aJoinsConditionOnAPartitionKeyPrunesWhatAStreamLoads() {
    emulator.insert("t", rows(1, 2));
    emulator.insert("p", "ds=a", rows(1, 1));
    emulator.insert("p", "ds=b", rows(2, 2));
    String join =
        "SELECT e.id, d.v FROM (SELECT id, PROCTIME() AS now FROM t) e JOIN p FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id AND d.ds > 'a'";

    assertThat(query(sql(cluster().environment(1)), join)).containsExactly("2, v2");
    assertThat(downloaded("p")).containsExactly("ds=b");
    assertThat(query(sql(), join)).containsExactly("2, v2");
  }

  @Test
  void anEmptyTableNeedsNoOptionAndOtherCachesAreRefused() {
    emulator.insert("p", "ds=a", rows(1, 1));
    TableEnvironment tables = sql(cluster().environment(1));
    String join =
        "SELECT e.id, d.v FROM (SELECT id, PROCTIME() AS now FROM p) e LEFT JOIN t %s FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id";

    assertThat(query(tables, join.formatted(""))).containsExactly("1, null");
    assertThat(
            failure(
                () -> query(tables, join.formatted("/*+ OPTIONS('lookup.cache' = 'PARTIAL') */"))))
        .contains("Use FULL");
  }

  @Test
  void maxPtInAStreamsJoinConditionIsRefusedSinceItWouldNeverAdvance() {
    emulator.sql("CREATE TABLE other (id BIGINT) PARTITIONED BY (ds STRING)");
    emulator.insert("other", "ds=b", List.of(row(1)));
    emulator.insert("t", rows(1, 1));
    emulator.insert("p", "ds=a", List.of(row(1, "old")));
    emulator.insert("p", "ds=b", List.of(row(1, "new")));
    TableEnvironment tables = sql(cluster().environment(2));

    for (String join :
        List.of(
            lookup("JOIN p") + " AND d.ds = max_pt('p')",
            lookup("LEFT JOIN p") + " AND d.ds = max_pt('demo.p')",
            lookup("JOIN p") + " WHERE UPPER(d.ds) = UPPER(max_pt('P'))",
            lookup("JOIN p /*+ OPTIONS('lookup.cache' = 'FULL') */") + " AND d.ds = max_pt('p')",
            lookup("JOIN p") + " AND d.ds = max_pt('other')")) {
      assertThat(failure(() -> tables.explainSql(join)))
          .as(join)
          .contains("'partition' = 'max_pt()'");
    }
    assertThat(query(tables, lookup("JOIN p") + " AND d.ds = 'b'")).containsExactly("new");
    assertThat(query(sql(), lookup("JOIN p") + " AND d.ds = max_pt('p')")).containsExactly("new");
  }

  @Test
  void lookupsThatDifferOnlyInTheirHintsAreRefusedSinceFlinkWouldMergeThem() {
    emulator.insert("t", rows(1, 1));
    emulator.insert("p", "ds=a", List.of(row(1, "old")));
    emulator.insert("p", "ds=b", List.of(row(1, "new")));
    TableEnvironment tables = sql(cluster().environment(2));
    for (String ds : List.of("a", "b")) {
      run(
          tables,
          "CREATE TEMPORARY TABLE %s (id BIGINT, v STRING)".formatted(ds)
              + connector("table", "p", "partition", "ds=" + ds));
    }
    String a = "p /*+ OPTIONS('partition' = 'ds=a') */";
    BiFunction<String, String, String> both =
        (first, second) -> lookup("JOIN " + first) + " UNION ALL " + lookup("JOIN " + second);

    for (String union :
        List.of(
            both.apply(a, "p /*+ OPTIONS('partition' = 'ds=b') */"),
            both.apply("p", "p /*+ OPTIONS('partition' = 'max_pt()') */"),
            both.apply("a", "a /*+ OPTIONS('partition' = 'ds=b') */"))) {
      assertThat(failure(() -> tables.explainSql(union))).contains("a temporary table for each");
      assertThat(failure(() -> query(tables, union))).contains("a temporary table for each");
    }
    assertThat(failure(() -> sql().explainSql(both.apply(a, "p")))).contains("different hints");
    assertThat(query(tables, both.apply("a", "b") + " UNION ALL " + both.apply(a, a)))
        .containsExactlyInAnyOrder("old", "new", "old", "old");
    assertThat(
            query(
                tables,
                lookup("JOIN p")
                    + " AND d.ds = 'a' UNION ALL "
                    + lookup("JOIN p")
                    + " AND d.ds = 'b'"))
        .containsExactlyInAnyOrder("old", "new");
  }

  private static String lookup(String join) {
    return "SELECT d.v FROM (SELECT id, PROCTIME() AS now FROM t) e %s FOR SYSTEM_TIME AS OF e.now d ON e.id = d.id"
        .formatted(join);
  }
}
