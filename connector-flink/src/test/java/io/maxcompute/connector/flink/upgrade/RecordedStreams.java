package io.maxcompute.connector.flink.upgrade;

import static io.maxcompute.connector.emulator.Emulator.row;

import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;

/**
 * The streams whose savepoints each release leaves for the later ones. They use only the public
 * API, so that a release's own jars can run them. Never change the shape of one: add another.
 */
abstract class RecordedStreams extends FlinkTest {
  /** Each reads the table {@code events} as a stream. */
  enum Shape {
    /** An append sink with a uid, and an upsert sink without one. */
    DATASTREAM,
    /** An append, and an aggregate that is upserted, in one statement set. */
    SQL,
    /** Daily windows directly before an append sink. */
    WINDOW
  }

  static final int ROWS_PER_DAY = 12;

  /** At the savepoint, the first two have been read, and the third has been planned. */
  static final List<Integer> DAYS = List.of(1, 5, 9);

  /** A savepoint holds the change time of each partition that it has read. */
  private static final Instant WRITTEN = Instant.parse("2026-01-10T00:00:00Z");

  /** The folder of a release's savepoint for this line of Flink. */
  static Path folder(String release, Shape shape) {
    String line = "flink-" + EnvironmentInformation.getVersion().charAt(0);
    return Path.of(
        "../src/test/resources/savepoints", release, line, shape.name().toLowerCase(Locale.ROOT));
  }

  @BeforeEach
  void createEvents() {
    emulator.sql(
        """
    CREATE TABLE events (id BIGINT, v STRING, ts TIMESTAMP_NTZ) PARTITIONED BY (ds STRING);
    CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)
      TBLPROPERTIES ('transactional'='true')""");
    for (int day : DAYS) {
      do {
        emulator.clock().advance(Duration.between(emulator.clock().now(), WRITTEN));
        emulator.overwrite("events", "ds=" + day, events(day));
      } while (emulator.clock().now().getEpochSecond() != WRITTEN.getEpochSecond());
    }
    emulator.clock().advance(Duration.ofHours(1));
  }

  static List<List<Object>> events(int day) {
    return range(0, ROWS_PER_DAY - 1).stream()
        .map(
            hour -> row(100L * day + hour, "v", LocalDateTime.of(2026, 1, day, hour.intValue(), 0)))
        .toList();
  }

  /**
   * @param sourceOptions keys and values in turn
   */
  Job start(Shape shape, StreamExecutionEnvironment env, String... sourceOptions) {
    String[] options =
        Stream.concat(
                Stream.of(
                    "table",
                    "events",
                    "scan.discovery-interval",
                    "100ms",
                    "scan.split-size",
                    "40B"),
                Stream.of(sourceOptions))
            .toArray(String[]::new);
    if (shape == Shape.DATASTREAM) {
      DataStream<RowData> rows =
          env.fromSource(
              source("events", options).columns("id", "v", "ds").build(),
              WatermarkStrategy.noWatermarks(),
              "events");
      rows.sinkTo(sink("p").build()).uid("append");
      rows.sinkTo(sink("d").build());
      return start(env);
    }
    TableEnvironment tables = sql(env);
    run(
        tables,
        "CREATE TEMPORARY TABLE arrivals (id BIGINT, v STRING, ts TIMESTAMP(3), ds STRING%s)"
                .formatted(
                    shape == Shape.WINDOW ? ", WATERMARK FOR ts AS ts - INTERVAL '1' DAY" : "")
            + connector(options));
    return start(
        tables,
        shape == Shape.WINDOW
            ? """
    INSERT INTO p SELECT COUNT(*), 'v', DATE_FORMAT(window_start, 'd')
    FROM TABLE(TUMBLE(TABLE arrivals, DESCRIPTOR(ts), INTERVAL '1' DAY))
    GROUP BY window_start, window_end"""
            : """
    EXECUTE STATEMENT SET BEGIN
      INSERT INTO p SELECT id, v, ds FROM arrivals;
      INSERT INTO d SELECT MOD(id, 3), CAST(COUNT(*) AS STRING), 'all' FROM arrivals
        WHERE id IS NOT NULL GROUP BY MOD(id, 3);
    END""");
  }
}
