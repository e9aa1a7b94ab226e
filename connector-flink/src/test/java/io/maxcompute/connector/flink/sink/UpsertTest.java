package io.maxcompute.connector.flink.sink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class UpsertTest extends FlinkTest {
  private static final String DELTA =
      " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='16', 'acid.partial.fields.update.enable'='true')";

  @Test
  void changesFromSeveralSubtasksKeepTheirOrderAndShareOneSession() {
    emulator.sql("CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id))" + DELTA);
    emulator.insert("d", rows(1, 1));
    Feed feed = new Feed();
    StreamExecutionEnvironment env =
        checkpointed(4, "execution.checkpointing.unaligned.enabled", "true");
    feed.stream(env, T)
        .keyBy(change -> change.getLong(0))
        .filter(change -> true)
        .sinkTo(sink("d").build())
        .setParallelism(3);
    Job job = start(env);

    for (RowKind kind : List.of(RowKind.INSERT, RowKind.UPDATE_BEFORE, RowKind.UPDATE_AFTER)) {
      feed.send(
          range(1, 40).stream()
              .map(id -> Feed.of(kind, id, kind == RowKind.UPDATE_AFTER ? "v" + id : "old"))
              .toList());
    }
    feed.send(range(1, 20).stream().map(id -> Feed.of(RowKind.DELETE, id, "v" + id)).toList());
    job.stopWithSavepoint(directory);

    assertThat(emulator.rows("d")).containsExactlyInAnyOrderElementsOf(rows(21, 40));
    assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(1);
  }

  @Test
  void aSequenceColumnOutranksTheOrderOfChangesAndDeletes() {
    emulator.sql("CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id))" + DELTA);
    Feed feed = new Feed();
    StreamExecutionEnvironment env = checkpointed(1);
    feed.stream(env, T).sinkTo(sink("d", "sink.sequence-column", "v").build());
    Job job = start(env);

    feed.send(
        List.of(
            Feed.of(RowKind.INSERT, 1L, "b"),
            Feed.of(RowKind.UPDATE_AFTER, 1L, "a"),
            Feed.of(RowKind.DELETE, 1L, "a"),
            Feed.of(RowKind.DELETE, 2L, "b"),
            Feed.of(RowKind.INSERT, 2L, "a")));
    job.stopWithSavepoint(directory);

    assertThat(emulator.rows("d")).containsExactly(List.of(1L, "b"));
  }

  @Test
  void aRandomChangelogWithRestartsEndsLikeAMap() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)"
            + DELTA);
    emulator.limits().noRateLimits();
    emulator.behaviour().forgetFinishedUpserts(true);
    Feed feed = new Feed();
    Map<List<Object>, List<Object>> model = new HashMap<>();
    Random random = new Random(3);
    Runnable change =
        () ->
            feed.send(
                IntStream.range(0, 40)
                    .mapToObj(
                        i -> {
                          List<Object> values =
                              List.of(
                                  (long) random.nextInt(12),
                                  "v" + random.nextInt(),
                                  "d" + random.nextInt(3));
                          boolean delete = random.nextInt(3) == 0;
                          model.compute(
                              List.of(values.get(0), values.get(2)),
                              (key, old) -> delete ? null : values);
                          return Feed.of(
                              delete ? RowKind.DELETE : RowKind.UPDATE_AFTER, values.toArray());
                        })
                    .toList());

    String checkpoint = null;
    for (int parallelism : List.of(2, 3, 1)) {
      StreamExecutionEnvironment env =
          checkpoint == null ? checkpointed(parallelism) : restored(parallelism, checkpoint);
      feed.stream(env, P).sinkTo(sink("d").build()).uid("sink");
      Job job = start(env);
      change.run();
      job.awaitRunning();
      // The run ends with one of its checkpoint's partitions committed at most.
      emulator.faults().on(Operation.COMMIT_UPSERT).skip(1).inject(Fault.stall());
      checkpoint = job.checkpoint();
      job.cancel();
      emulator.faults().clear();
    }
    StreamExecutionEnvironment env = restored(2, checkpoint);
    feed.stream(env, P).sinkTo(sink("d").build()).uid("sink");
    Job last = start(env);
    change.run();
    last.stopWithSavepoint(directory);

    assertThat(emulator.rows("d")).containsExactlyInAnyOrderElementsOf(model.values());
  }

  @Test
  void sqlKeepsAnAggregateUpToDateAndCanSetSomeColumns() {
    emulator.sql(
        "CREATE TABLE d (v STRING NOT NULL, n BIGINT, note STRING, PRIMARY KEY (v))" + DELTA);
    emulator.insert("t", List.of(row(1, "a"), row(2, "a"), row(3, "b"), row(4, "b"), row(5, "b")));

    run(
        sql(checkpointed(2)),
        "INSERT INTO d SELECT v, COUNT(*), 'counted' FROM t GROUP BY v HAVING COUNT(*) < 3");
    assertThat(emulator.rows("d")).containsExactly(row("a", 2L, "counted"));

    run(sql(), "INSERT INTO d (note, v) VALUES ('noted', 'a'), ('added', 'c')");
    assertThat(emulator.rows("d"))
        .containsExactlyInAnyOrder(row("a", 2L, "noted"), row("c", null, "added"));
  }

  @Test
  void aDeclaredKeyThatIsNotTheTablesIsRefused() {
    emulator.sql("CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id))" + DELTA);
    TableEnvironment tables = sql(checkpointed(1));
    tables.executeSql(
        "CREATE TEMPORARY TABLE x (id BIGINT, v STRING, PRIMARY KEY (v) NOT ENFORCED)"
            + connector("table", "d"));
    assertThat(
            failure(() -> tables.explainSql("INSERT INTO x SELECT MAX(id), v FROM t GROUP BY v")))
        .contains("Declare PRIMARY KEY (id)");
  }

  @Test
  void anUpdateThatMovesARowLeavesOtherRowsAloneAndSoNeedsTheKeyDeclared() {
    emulator.sql("CREATE TABLE d (n BIGINT NOT NULL, v STRING, PRIMARY KEY (n))" + DELTA);
    emulator.insert("t", List.of(row(1, "a"), row(1, "b"), row(2, "a")));
    TableEnvironment tables = sql(checkpointed(2));
    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
    run(tables, "CREATE TEMPORARY TABLE keyless (n BIGINT, v STRING)" + connector("table", "d"));
    String sums = "INSERT INTO %s SELECT SUM(id), v FROM t GROUP BY v";

    assertThat(failure(() -> run(tables, sums.formatted("keyless"))))
        .contains("Declare PRIMARY KEY (n) NOT ENFORCED");
    run(tables, sums.formatted("d"));

    assertThat(emulator.rows("d")).containsExactlyInAnyOrder(row(3L, "a"), row(1L, "b"));
  }

  @Test
  void aRetractionInAnInsertOfSomeColumnsClearsOnlyThose() {
    emulator.sql(
        "CREATE TABLE w (id BIGINT NOT NULL, name STRING, age INT, PRIMARY KEY (id))" + DELTA);
    emulator.insert("w", List.of(row(7, "old", 20), row(8, "old", 30), row(9, "old", 40)));
    Feed feed = new Feed();
    StreamExecutionEnvironment env = checkpointed(2);
    StreamTableEnvironment tables = sql(env);
    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
    tables.createTemporaryView("events", feed.stream(env, T));
    Job job =
        start(
            tables,
            """
            INSERT INTO w (id, name)
            SELECT l.id, r.v FROM (SELECT id FROM events WHERE v = 'left' GROUP BY id HAVING COUNT(*) < 2) l
            LEFT JOIN (SELECT * FROM events WHERE v <> 'left') r ON l.id = r.id""");

    feed.insert(8L, "left");
    feed.insert(9L, "left");
    feed.insert(9L, "n9");
    job.checkpoint();
    feed.insert(8L, "n8");
    feed.insert(9L, "left");
    job.stopWithSavepoint(directory);

    assertThat(emulator.rows("w"))
        .containsExactlyInAnyOrder(row(7L, "old", 20), row(8L, "n8", 30), row(9L, null, 40));
  }

  @Test
  void aRowThatLeavesTheWhereClauseOfSuchAnInsertLosesItsValues() {
    emulator.sql(
        "CREATE TABLE w (v STRING NOT NULL, n BIGINT, other BIGINT, PRIMARY KEY (v))" + DELTA);
    emulator.sql(
        "CREATE TABLE strict (v STRING NOT NULL, n BIGINT NOT NULL, other INT, PRIMARY KEY (v))"
            + DELTA);
    emulator.insert("w", List.of(row("a", 0, 5)));
    emulator.insert("t", List.of(row(1, "a"), row(2, "a"), row(3, "b")));
    TableEnvironment tables = sql(checkpointed(2));
    String rare = "INSERT INTO %s (v, n) SELECT v, COUNT(*) FROM t GROUP BY v HAVING COUNT(*) < 2";

    run(tables, rare.formatted("w"));

    assertThat(emulator.rows("w"))
        .containsExactlyInAnyOrder(row("a", null, 5L), row("b", 1L, null));
    assertThat(failure(() -> run(tables, rare.formatted("strict")))).contains("n is NOT NULL");
  }
}
