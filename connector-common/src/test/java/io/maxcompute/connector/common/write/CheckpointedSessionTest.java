package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.emulator.store.Behaviour;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckpointedSessionTest extends OnEmulator {
  private static List<PendingSession> upload(WriteSpec spec, List<List<Object>> rows) {
    try (SessionWriter writer = new SessionWriter(connect(), spec, Jobs.SPOOL)) {
      Jobs.put(writer, spec, rows);
      return writer.flush().stream()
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
    SessionCommitter committer = new SessionCommitter(connect());
    committer.commitCheckpointed(sessions.get(0));
    assertThat(EMULATOR.count("p")).isOne();
    sessions.forEach(committer::commitCheckpointed);
    assertThat(EMULATOR.rows("p")).containsExactly(row(1L, "x", "a"), row(2L, "x", "b"));
  }

  @ParameterizedTest
  @EnumSource(Behaviour.OldSessions.class)
  void anExpiredSessionStopsTheJobWithTheFactsUnlessSkipped(Behaviour.OldSessions answer) {
    EMULATOR.behaviour().oldSessions(answer);
    PendingSession pending =
        upload(Jobs.spec(connect("partition", "ds=a"), "p", WriteMode.APPEND), Jobs.ids(1, 3))
            .get(0);
    EMULATOR.clock().advance(Duration.ofHours(25));
    assertThatThrownBy(() -> new SessionCommitter(connect()).commitCheckpointed(pending))
        .hasMessageContainingAll(
            "demo.p", "ds=a", pending.session().id(), "3 rows", "sink.unknown-session=skip");
    new SessionCommitter(connect("sink.unknown-session", "skip")).commitCheckpointed(pending);
    assertThat(EMULATOR.rows("p")).isEmpty();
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
    upload(spec, Jobs.ids(1, 1)).forEach(new SessionCommitter(connect())::commit);
    assertThat(EMULATOR.rows("t")).containsExactly(row(1L, "v1", null));

    EMULATOR.sql("DROP TABLE t; CREATE TABLE t (v STRING, id BIGINT)");
    assertThatThrownBy(() -> upload(spec, Jobs.ids(1, 1))).hasMessageContaining("schema changed");
  }
}
