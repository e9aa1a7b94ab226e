package io.maxcompute.connector.common.write.stream;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamCommitterTest extends StreamFixture {
  /** More than the budget has blocks for at one checkpoint. */
  private static final int PARTITIONS = 50;

  private static final LocalDate FIRST_DAY = LocalDate.of(2026, 1, 1);
  private static final String[] MARKING = {
    "sink.done-marker", "true", "sink.partition-commit.delay", "1 d"
  };

  @BeforeEach
  void liftLimits() {
    EMULATOR.limits().noRateLimits();
  }

  private StreamCommitter withARowForEachDay(MaxCompute service, int days) {
    WriteSpec spec = spec(service, "p");
    StreamCommitter committer = committer(service, spec, "first");
    try (StreamWriter writer = writer(service, spec, 1)) {
      for (long id = 0; id < days; id++) {
        Jobs.put(writer, spec, List.of(row(id, "v", FIRST_DAY.plusDays(id))));
        flush(writer, committer);
      }
    }
    return committer;
  }

  private static long start(int day) {
    return FIRST_DAY.plusDays(day).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
  }

  private static List<String> markers() {
    return EMULATOR.partitions("p").stream().filter(name -> name.endsWith(".done")).toList();
  }

  @Test
  void waitingRowsSurviveRestoresAndANewColumn() throws IOException {
    StreamCommitter first = withARowForEachDay(connect(), PARTITIONS);
    byte[] state = prepare(first, 0);
    assertThat(EMULATOR.count("p")).isZero();
    // This one uploads the rest, and never completes.
    clock.sleep(INTERVAL.toNanos());
    prepare(first, 0);

    EMULATOR.sql("ALTER TABLE p ADD COLUMNS (added BIGINT)");
    restore(connect(), "p", "first", state);
    StreamCommitter last = restore(connect("tunnel.format", "record"), "p", "second", state);
    assertEachOnce("p", 40);
    checkpoint(last, 0);
    assertEachOnce("p", PARTITIONS);
  }

  @Test
  void aMarkerComesAfterItsTimeAndAfterItsRows() throws IOException {
    MaxCompute service = connect(MARKING);
    StreamCommitter committer = withARowForEachDay(service, 3);
    byte[] state = prepare(committer, start(2));
    assertThat(markers()).isEmpty();

    on(Operation.COMMIT_UPLOAD).inject(Fault.error(403, "NoPermission"));
    assertThatThrownBy(() -> restore(service, "p", "first", state))
        .hasMessageContaining("NoPermission");
    assertThat(markers()).isEmpty();

    EMULATOR.faults().clear();
    StreamCommitter restored = restore(service, "p", "first", state);
    assertThat(markers()).containsExactly("ds=2026-01-01.done");
    checkpoint(restored, start(2) + 1);
    assertThat(markers()).containsExactly("ds=2026-01-01.done", "ds=2026-01-02.done");
  }

  @Test
  void aMarkerWaitsForRowsThatWaitForABlock() throws IOException {
    MaxCompute service = connect(MARKING);
    StreamCommitter committer = withARowForEachDay(service, 40);
    checkpoint(committer, 0);
    WriteSpec spec = spec(service, "p");
    try (StreamWriter writer = writer(service, spec, 1)) {
      Jobs.put(writer, spec, List.of(row(40L, "v", FIRST_DAY)));
      flush(writer, committer);
    }
    checkpoint(committer, start(2) + 1);
    assertThat(markers()).containsExactly("ds=2026-01-02.done");

    clock.sleep(INTERVAL.toNanos());
    checkpoint(committer, start(2) + 1);
    assertThat(markers()).hasSize(2);
    assertEachOnce("p", 41);
  }

  @Test
  void skippingCoversOnlyTheStateThatAJobWasStartedFrom() throws IOException {
    MaxCompute skipping = connect("sink.unknown-session", "skip");
    StreamCommitter first = withARowForEachDay(skipping, 1);
    byte[] state = prepare(first, 0);
    EMULATOR.clock().advance(Duration.ofHours(25));

    assertThatThrownBy(() -> first.commit(Long.MAX_VALUE))
        .isInstanceOf(OutcomeUnknownException.class);
    assertThatThrownBy(() -> restore(skipping, "p", "first", state))
        .isInstanceOf(OutcomeUnknownException.class);
    assertThat(restore(skipping, "p", "second", state).backlog().sessions()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "'ds=20260102,hh=3', , , UTC, 2026-01-02T01:00:00Z",
    "'ds=2026-01-02,hh=3', $ds $HH:00:00, , UTC, 2026-01-02T04:00:00Z",
    "'ds=20260102,hh=03', $ds$hh, yyyyMMddHH, Asia/Shanghai, 2026-01-01T20:00:00Z",
    "'ds=2026-02,hh=0', , yyyy-MM, UTC, 2026-02-01T01:00:00Z",
    "'ds=2026-01-02,hh=-1', , , UTC, 2026-01-02T01:00:00Z"
  })
  void aPartitionsTimeComesFromItsValues(
      String partition,
      @Nullable String pattern,
      @Nullable String format,
      String zone,
      Instant due) {
    Settings settings =
        settings(
            "sink.done-marker",
            "true",
            "sink.partition-commit.delay",
            "1 h",
            "sink.partition-commit.watermark-time-zone",
            zone,
            "sink.null-partition",
            "-1");
    settings = pattern == null ? settings : settings.with(Options.TIMESTAMP_PATTERN, pattern);
    settings = format == null ? settings : settings.with(Options.TIMESTAMP_FORMATTER, format);
    DoneSchedule schedule = schedule(settings);
    assertThat(schedule.isDue(PartitionSpec.parse(partition), due.toEpochMilli())).isFalse();
    assertThat(schedule.isDue(PartitionSpec.parse(partition), due.toEpochMilli() + 1)).isTrue();
  }

  @Test
  void aPartitionWithoutATimeIsRefusedUnlessItStandsForNull() {
    DoneSchedule schedule = schedule(settings(MARKING).with(Options.NULL_PARTITION, "none"));
    assertThat(schedule.isDue(PartitionSpec.parse("ds=none,hh=1"), Long.MAX_VALUE - 1)).isFalse();
    assertThat(schedule.isDue(PartitionSpec.parse("ds=none,hh=1"), Long.MAX_VALUE)).isTrue();
    assertThatThrownBy(() -> schedule.isDue(PartitionSpec.parse("ds=x,hh=1"), 0))
        .hasMessageContainingAll("'x' is no time", "timestamp-pattern");
    assertThatThrownBy(() -> schedule(settings(MARKING).with(Options.TIMESTAMP_PATTERN, "$day")))
        .hasMessageContaining("[ds, hh]");
    assertThatThrownBy(() -> schedule(settings("sink.done-marker", "true")))
        .hasMessageContaining("needs 'sink.partition-commit.delay'");
    assertThatThrownBy(() -> schedule(settings("sink.partition-commit.delay", "1 d")))
        .hasMessageContaining("sink.done-marker=true");
  }

  /** Users have these bytes in savepoints. Add versions; never edit one. */
  @Test
  void versionOneOfTheStateStillOpens() throws IOException {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    try (InputStream stored = getClass().getResourceAsStream("/stream-state/appends-1.bin")) {
      checkpoint(restore(connect(MARKING), "p", "second", stored.readAllBytes()), Long.MAX_VALUE);
    }
    assertThat(EMULATOR.rows("p")).containsExactly(row(7L, "waiting", "2026-01-03"));
    assertThat(markers())
        .containsExactly("ds=2026-01-01.done", "ds=2026-01-02.done", "ds=2026-01-03.done");
    try (InputStream stored = getClass().getResourceAsStream("/stream-state/upserts-1.bin")) {
      restore(connect(), "d", "second", stored.readAllBytes());
    }
    assertThat(EMULATOR.rows("d")).containsExactly(row(8L, "kept"));
  }

  private static DoneSchedule schedule(Settings settings) {
    EMULATOR.sql(
        "CREATE TABLE IF NOT EXISTS hourly (id BIGINT) PARTITIONED BY (ds STRING, hh STRING)");
    return DoneSchedule.of(settings, spec(connect(), "hourly").withNullPartition(settings))
        .orElseThrow();
  }
}
