package io.maxcompute.connector.flink.source;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Daily windows over a table whose first partition key is not the time. */
class WatermarkTest extends FlinkTest {
  private static final List<String> REGIONS = List.of("east", "north", "west");
  private static final long ROWS_PER_DAY = 12L * REGIONS.size();
  private static final String COUNTS =
      """
      INSERT INTO t SELECT COUNT(*), DATE_FORMAT(window_start, 'd')
      FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start, window_end""";

  @BeforeEach
  void createEvents() {
    for (String table : List.of("events", "others")) {
      emulator.sql(
          "CREATE TABLE %s (ts TIMESTAMP_NTZ) PARTITIONED BY (region STRING, ds STRING)"
              .formatted(table));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8})
  void everyRowIsCountedAtAnyParallelism(int parallelism) {
    // More partitions than the enumerator takes at once.
    add("events", 1, 12);
    Job job = start(followed(checkpointed(parallelism)), COUNTS.formatted("e"));
    awaitDays(job, 11, ROWS_PER_DAY);

    // Most readers get none of these rows.
    emulator.insert("events", "region=a,ds=13", List.of(row(LocalDateTime.of(2026, 1, 13, 1, 0))));
    emulator.clock().advance(Duration.ofMinutes(10));
    awaitDays(job, 12, ROWS_PER_DAY);
  }

  @Test
  void aBoundedStreamCountsEveryRow() {
    add("events", 1, 3);
    TableEnvironment tables = sql(checkpointed(2));
    declare(tables, "e", "table", "events");
    run(tables, COUNTS.formatted("e"));
    assertThat(emulator.rows("t")).containsExactlyInAnyOrderElementsOf(days(3, ROWS_PER_DAY));
  }

  @Test
  void aRestoreKeepsTheWatermarkOfFinishedSplitsAndWaitsForTheRest() {
    add("events", 1, 3);
    emulator.insert("events", "region=z,ds=1", List.of(row(LocalDateTime.of(2025, 12, 31, 1, 0))));
    emulator.clock().advance(Duration.ofMinutes(10));
    Gate last = new Gate();
    emulator
        .faults()
        .on(Operation.READ)
        .when(read -> read.partition().contains("region=z"))
        .inject(Fault.hold(last));
    Job job = start(followed(checkpointed(3)), COUNTS.formatted("e"));
    last.awaitArrival();
    Cluster.await("the other partitions", () -> job.rowsRead() == 3 * ROWS_PER_DAY);
    String savepoint = job.stopWithSavepoint(directory);
    assertThat(emulator.count("t")).isZero();

    last.release();
    Job restored = start(followed(restored(2, savepoint)), COUNTS.formatted("e"));
    awaitRows(restored, 3);
    assertThat(emulator.rows("t"))
        .containsExactlyInAnyOrder(row(1L, "31"), row(ROWS_PER_DAY, "1"), row(ROWS_PER_DAY, "2"));
  }

  @Test
  void aUnionWaitsForATableThatHasNothingToRead() {
    add("events", 1, 3);
    Job job = start(followed(checkpointed(2)), COUNTS.formatted("united"));
    job.awaitRunning();
    Cluster.await("the first table", () -> job.rowsRead() == 3 * ROWS_PER_DAY);
    int looks = emulator.requests(Operation.LIST_PARTITIONS).size();
    Cluster.await(
        "more looks", () -> emulator.requests(Operation.LIST_PARTITIONS).size() > looks + 20);

    add("others", 1, 3);
    awaitDays(job, 2, 2 * ROWS_PER_DAY);
  }

  @Test
  void underAnIdleTimeoutAUnionGoesOnWithoutIt() {
    add("events", 1, 3);
    TableEnvironment tables = followed(checkpointed(2));
    tables.getConfig().set("table.exec.source.idle-timeout", "100 ms");
    awaitDays(start(tables, COUNTS.formatted("united")), 2, ROWS_PER_DAY);
  }

  @Test
  void aProgramsRowsHaveTimestampsAndNoneIsLate() throws Exception {
    add("events", 1, 12);
    StreamExecutionEnvironment env = cluster().environment(1);
    MaxComputeSource<RowData> source =
        source("events", "scan.discovery-interval", "50ms")
            .build()
            .withWatermarks(
                WatermarkStrategy.<RowData>forMonotonousTimestamps()
                    .withTimestampAssigner(
                        (event, unused) -> event.getTimestamp(0, 9).getMillisecond()));
    try (CloseableIterator<String> seen =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "events")
            .keyBy(event -> 0)
            .process(new Lateness())
            .executeAndCollect()) {
      assertThat(seen.next()).isEqualTo("on time");
    }
  }

  @Test
  void partitionsThatAreNotYetReadAreCounted() {
    add("events", 1, 12);
    Gate reads = new Gate();
    emulator.faults().on(Operation.READ).inject(Fault.hold(reads));
    Job job = start(followed(checkpointed(1)), COUNTS.formatted("e"));
    reads.awaitArrival();
    Cluster.await("the gauge", () -> job.gauge("unreadPartitions") == 36);
    reads.release();
    Cluster.await("the gauge to fall", () -> job.gauge("unreadPartitions") == 0);
  }

  /** Says at the first watermark whether every row had come by then. */
  private static final class Lateness extends KeyedProcessFunction<Integer, RowData, String> {
    private static final long serialVersionUID = 1L;
    private long rows;

    @Override
    public void processElement(RowData event, Context context, Collector<String> out) {
      rows++;
      context.timerService().registerEventTimeTimer(context.timestamp());
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) {
      out.collect(rows == 12 * ROWS_PER_DAY && time > 0 ? "on time" : "after " + rows + " rows");
    }
  }

  private TableEnvironment followed(StreamExecutionEnvironment env) {
    TableEnvironment tables = sql(env);
    declare(
        tables,
        "e",
        "table",
        "events",
        "scan.discovery-interval",
        "50ms",
        "scan.split-size",
        "100B");
    declare(tables, "o", "table", "others", "scan.discovery-interval", "50ms");
    run(tables, "CREATE TEMPORARY VIEW united AS SELECT * FROM e UNION ALL SELECT * FROM o");
    return tables;
  }

  private void declare(TableEnvironment tables, String name, String... options) {
    run(
        tables,
        "CREATE TEMPORARY TABLE %s (ts TIMESTAMP(3), WATERMARK FOR ts AS ts)".formatted(name)
            + connector(options));
  }

  /** Each partition has its latest rows first. */
  private void add(String table, int firstDay, int lastDay) {
    for (String region : REGIONS) {
      for (long day : range(firstDay, lastDay)) {
        emulator.insert(
            table,
            "region=%s,ds=%d".formatted(region, day),
            range(1, 12).stream()
                .map(i -> row(LocalDateTime.of(2026, 1, (int) day, 23 - i.intValue(), 0)))
                .toList());
      }
    }
    emulator.clock().advance(Duration.ofMinutes(10));
  }

  private void awaitDays(Job job, int last, long rows) {
    awaitRows(job, last);
    assertThat(emulator.rows("t")).containsExactlyInAnyOrderElementsOf(days(last, rows));
  }

  private void awaitRows(Job job, int count) {
    Cluster.await(
        count + " windows",
        () -> {
          job.checkpoint();
          return emulator.count("t") >= count;
        });
  }

  private static List<List<Object>> days(int last, long rows) {
    return range(1, last).stream().map(day -> row(rows, day.toString())).toList();
  }
}
