package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.direct.SessionWriter;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.store.Behaviour;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckpointedSessionTest extends OnEmulator {
  private static List<PendingSession> upload(WriteSpec spec, List<List<Object>> rows) {
    try (SessionWriter writer = new SessionWriter(connect(), spec, 0, Jobs.SPOOL)) {
      Jobs.put(writer, spec, rows);
      return writer.finish().uploads().stream()
          .map(PendingSession::toBytes)
          .map(PendingSession::fromBytes)
          .toList();
    }
  }

  @Test
  void aRestoreBetweenTwoCommitsPublishesEachOnce() {
    List<PendingSession> sessions =
        upload(
            Jobs.spec(connect(), "p", WriteMode.APPEND),
            List.of(row(1L, "x", "a"), row(2L, "x", "b")));
    commit(connect(), sessions.subList(0, 1));
    assertThat(EMULATOR.count("p")).isOne();
    commit(connect(), sessions);
    assertThat(EMULATOR.rows("p")).containsExactly(row(1L, "x", "a"), row(2L, "x", "b"));
  }

  @ParameterizedTest
  @EnumSource(Behaviour.OldSessions.class)
  void expiredSessionsStopTheJobInOneErrorUnlessSkipped(Behaviour.OldSessions answer) {
    EMULATOR.behaviour().oldSessions(answer);
    WriteSpec spec = Jobs.spec(connect(), "p", WriteMode.APPEND);
    List<PendingSession> sessions =
        new ArrayList<>(
            upload(spec, List.of(row(1L, "x", "a"), row(2L, "x", "a"), row(3L, "x", "b"))));
    EMULATOR.clock().advance(Duration.ofHours(25));
    sessions.addAll(upload(spec, List.of(row(4L, "x", "a"))));

    assertThatThrownBy(() -> commit(connect(), sessions))
        .matches(MaxComputeException::isPermanent)
        .hasMessageContainingAll(
            "demo.p",
            "ds=a (2 rows)",
            sessions.get(0).session().id(),
            "ds=b (1 rows)",
            sessions.get(1).session().id(),
            "sink.unknown-session=skip");
    commit(connect("sink.unknown-session", "skip"), sessions);
    assertThat(ids("p")).isEqualTo("4");
  }

  @Test
  void anIdleWriterSendsNothing() {
    WriteSpec spec = Jobs.spec(connect(), "t", WriteMode.APPEND);
    EMULATOR.clearRequests();
    assertThat(upload(spec, List.of())).isEmpty();
    assertThat(EMULATOR.requests()).isEmpty();
  }

  @Test
  void anAddedColumnIsNullAndAnyOtherChangeStopsTheWriter() {
    WriteSpec spec = Jobs.spec(connect(), "t", WriteMode.APPEND);
    EMULATOR.sql("ALTER TABLE t ADD COLUMNS (c BIGINT)");
    commit(connect(), upload(spec, Jobs.ids(1, 1)));
    assertThat(EMULATOR.rows("t")).containsExactly(row(1L, "v1", null));

    EMULATOR.sql("DROP TABLE t; CREATE TABLE t (v STRING, id BIGINT)");
    assertThatThrownBy(() -> upload(spec, Jobs.ids(1, 1))).hasMessageContaining("schema changed");
  }

  private static void commit(MaxCompute service, List<PendingSession> sessions) {
    new CheckpointCommitter(service).commit(sessions, List.of());
  }
}
