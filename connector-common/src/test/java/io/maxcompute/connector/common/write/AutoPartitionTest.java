package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.write.route.WriteMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AutoPartitionTest extends OnEmulator {
  private static final Instant FIRST = Instant.parse("2026-01-01T23:59:59Z");
  private static final Instant SECOND = FIRST.plusSeconds(1);

  @BeforeEach
  void createTable() {
    EMULATOR.sql(
        "CREATE TABLE a (id BIGINT, ts TIMESTAMP) AUTO PARTITIONED BY (trunc_time(ts, 'day') AS ds)");
  }

  /** The staged route lets SQL derive the key, so the two routes check each other. */
  @ParameterizedTest
  @CsvSource({"TIMESTAMP, hour", "DATETIME, day", "TIMESTAMP_NTZ, month", "DATE, year"})
  void tunnelAndSqlPutEachRowIntoTheSamePartition(String type, String unit) {
    List<List<Object>> rows = new ArrayList<>(List.of(row(0L, null, null)));
    for (String text :
        List.of(
            "0001-01-01T00:00",
            "1959-12-31T23:59",
            "1960-01-01T00:00",
            "1969-12-31T23:59:59.5",
            "2026-12-31T16:30",
            "9999-12-31T23:59")) {
      LocalDateTime time = LocalDateTime.parse(text);
      Object value =
          switch (type) {
            case "DATE" -> time.toLocalDate();
            case "TIMESTAMP_NTZ" -> time;
            default -> time.toInstant(ZoneOffset.UTC);
          };
      rows.add(row((long) rows.size(), value, null));
    }
    for (String route : List.of("direct", "staged")) {
      EMULATOR.sql(
          "CREATE TABLE %s (id BIGINT, ts %s) AUTO PARTITIONED BY (trunc_time(ts, '%s') AS ds)"
              .formatted(route, type, unit));
      Jobs.write(connect("sink.mode", route), route, WriteMode.APPEND, List.of(rows));
    }

    assertThat(EMULATOR.rows("direct"))
        .hasSameSizeAs(rows)
        .containsExactlyInAnyOrderElementsOf(EMULATOR.rows("staged"));
  }

  @ParameterizedTest
  @CsvSource({"sink.mode, auto", "sink.mode, direct", "partition, ds=2026-01-01"})
  void aPartitionThatContradictsTheTimeIsRefused(String option, String value) {
    List<Object> wrong =
        option.equals("partition") ? row(1L, SECOND) : row(1L, SECOND, "2026-01-01");

    assertThatThrownBy(
            () ->
                Jobs.write(connect(option, value), "a", WriteMode.APPEND, List.of(List.of(wrong))))
        .hasMessageContainingAll("'2026-01-01'", "column ds", "'2026-01-02'");
    assertThat(EMULATOR.rows("a")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"staged", "direct"})
  void eachKindOfOverwriteReplacesWhatItShould(String sinkMode) {
    EMULATOR.insert("a", "ds=2026-01-01", List.of(row(1L, FIRST)));
    EMULATOR.insert("a", "ds=2026-01-02", List.of(row(2L, SECOND)));

    Jobs.write(
        connect("sink.mode", sinkMode),
        "a",
        WriteMode.OVERWRITE_DYNAMIC,
        List.of(List.of(row(3L, SECOND, null))));
    assertThat(ids("a")).isEqualTo("1 3");
    Jobs.write(
        connect("sink.mode", sinkMode, "partition", "ds=2026-01-01"),
        "a",
        WriteMode.OVERWRITE,
        List.of(List.of()));
    assertThat(ids("a")).isEqualTo("3");
    nextSecond();
    Jobs.write(
        connect("sink.mode", sinkMode),
        "a",
        WriteMode.OVERWRITE,
        List.of(List.of(row(4L, FIRST, "2026-01-01"))));
    assertThat(Jobs.read(connect(), "a")).containsExactly(row(4L, FIRST, "2026-01-01"));
  }

  @Test
  void upsertsGoToTheirDerivedPartitions() {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, ts TIMESTAMP, PRIMARY KEY (id)) AUTO PARTITIONED BY (trunc_time(ts, 'day') AS ds) TBLPROPERTIES ('transactional'='true')");

    Jobs.upsert(
        connect(),
        "d",
        List.of(row(1L, FIRST.minusSeconds(1), null), row(1L, SECOND, null), row(1L, FIRST, null)));

    assertThat(EMULATOR.rows("d"))
        .containsExactly(row(1L, FIRST, "2026-01-01"), row(1L, SECOND, "2026-01-02"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"ds | my_fn(ts,'day')", "ds | trunc_time(ts,'week')", "id | my_fn(ts)"})
  void anExpressionThatCannotBeEvaluatedIsReadAndNotWritten(String column, String expression) {
    EMULATOR.insert("a", "ds=x", List.of(row(1L, FIRST)));
    EMULATOR.setGenerateExpression("a", column, expression);

    assertThat(Jobs.read(connect(), "a")).containsExactly(row(1L, FIRST, "x"));
    assertThatThrownBy(() -> Jobs.spec(connect(), "a", WriteMode.APPEND))
        .hasMessageContainingAll("column " + column + " is generated", "`ts`");
  }
}
