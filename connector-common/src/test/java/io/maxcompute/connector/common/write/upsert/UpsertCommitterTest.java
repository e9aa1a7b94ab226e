package io.maxcompute.connector.common.write.upsert;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.store.Behaviour.OldSessions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UpsertCommitterTest extends UpsertFixture {
  private void restore(PendingUpsert session) {
    new CheckpointCommitter(service)
        .commit(List.of(), List.of(PendingUpsert.fromBytes(session.toBytes())));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSessionThatVanishesAfterAFailedCommitIsNoSuccess(boolean answered) {
    UpsertSpec spec = spec("t");
    PendingUpsert session = pending(spec, 1);
    emulator
        .faults()
        .on(Operation.COMMIT_UPSERT)
        .inject(answered ? Fault.error(500, "InternalServerError") : Fault.drop());
    emulator
        .faults()
        .on(Operation.GET_UPSERT)
        .skip(1)
        .inject(Fault.error(404, "UpsertSessionNotFound"));

    assertThatThrownBy(() -> commit(spec, List.of(session)))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll("outcome unknown", session.id());
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void aRepeatedCommitOfAForgottenSessionDoesNotClaimThatNothingWasPublished() {
    emulator.behaviour().forgetFinishedUpserts(true);
    UpsertSpec spec = spec("t");
    List<PendingUpsert> sessions = List.of(pending(spec, 1));
    commit(spec, sessions);

    try (UpsertCommitter committer = new UpsertCommitter(service)) {
      assertThatThrownBy(() -> committer.commitAgain(spec, sessions))
          .isInstanceOf(OutcomeUnknownException.class)
          .hasMessageNotContaining("Nothing was published");
    }
    assertThat(emulator.count("t")).isOne();
  }

  @Test
  void aCommitWhoseReplyIsLostSucceeds() {
    emulator.faults().on(Operation.COMMIT_UPSERT).once().inject(Fault.drop().afterApplying());
    upsert(spec("t"), 1, "a", 1);
    assertThat(emulator.rows("t")).containsExactly(row(1L, "a", 1));
    assertThat(emulator.requests(Operation.COMMIT_UPSERT)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"429, FlowExceeded", "500, InternalServerError", "308, SlotMoved"})
  void aCommitThatIsRefusedForAWhileIsAskedForAgain(int status, String code) {
    emulator.faults().on(Operation.COMMIT_UPSERT).times(2).inject(Fault.error(status, code));
    upsert(spec("t"), 1, "a", 1);
    assertThat(emulator.count("t")).isOne();
  }

  @Test
  void aCommitUnderWayIsAwaited() {
    emulator
        .faults()
        .on(Operation.COMMIT_UPSERT)
        .times(2)
        .inject(Fault.response(200, "{\"id\":\"x\",\"status\":\"committing\",\"schema\":{}}"));
    upsert(spec("t"), 1, "a", 1);
    assertThat(emulator.count("t")).isOne();
  }

  @Test
  void aCommitThatIsNeverAnsweredHasAnUnknownOutcome() {
    UpsertSpec spec = spec("t");
    PendingUpsert session = pending(spec, 1);
    set(Options.RETRY_TIMEOUT, "50ms");
    emulator.faults().on(Operation.COMMIT_UPSERT).inject(Fault.drop());
    assertThatThrownBy(() -> commit(spec, List.of(session)))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContaining(session.id());
  }

  @Test
  void aFailureAmongPartitionsSaysWhichWerePublished() {
    UpsertSpec spec = spec("p");
    emulator.faults().on(Operation.COMMIT_UPSERT).skip(1).inject(Fault.error(403, "NoPermission"));
    try (UpsertWriter writer = writer(spec)) {
      List.of("a", "b", "c").forEach(ds -> begin(writer, ds, 1).endRow());
      assertThatThrownBy(() -> commit(spec, writer.flush()))
          .isInstanceOf(PublishedException.class)
          .hasMessageContaining("Published: [ds=a]. Unknown: []. Not published: [ds=b; ds=c]");
    }
    assertThat(emulator.count("p")).isOne();
  }

  @Test
  void aBatchLeavesItsDoneMarkers() {
    set(Options.DONE_MARKER, "true");
    UpsertSpec spec = spec("p");
    try (UpsertWriter writer = writer(spec)) {
      begin(writer, "a", 1).endRow();
      commit(spec, writer.flush());
    }
    assertThat(emulator.partitions("p")).containsExactlyInAnyOrder("ds=a", "ds=a.done");
  }

  @Test
  void anAbortedSessionPublishesNothing() {
    UpsertSpec spec = spec("t");
    List<PendingUpsert> sessions = List.of(pending(spec, 1));
    try (UpsertCommitter committer = new UpsertCommitter(service)) {
      committer.abort(sessions);
      assertThatThrownBy(() -> committer.commit(spec, sessions))
          .hasMessageContainingAll("'aborted'", "Nothing was published");
    }
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void restoringCommitsWhatIsOpenAndDoesNotRepeatWhatIsCommitted() {
    PendingUpsert first = pending(spec("t"), 1, "old");
    restore(first);
    restore(pending(spec("t"), 1, "new"));
    restore(first);
    assertThat(emulator.rows("t")).containsExactly(row(1L, "new", null));
  }

  @ParameterizedTest
  @EnumSource(OldSessions.class)
  void anExpiredSessionStopsARestoreUnlessSkipped(OldSessions answer) {
    emulator.behaviour().oldSessions(answer);
    PendingUpsert session = pending(spec("t"), 1);
    emulator.clock().advance(Duration.ofHours(25));
    assertThatThrownBy(() -> restore(session))
        .isInstanceOf(OutcomeUnknownException.class)
        .hasMessageContainingAll(session.id(), "demo.t", "1 rows", "sink.unknown-session=skip");
    set(Options.UNKNOWN_SESSION, "skip");
    restore(session);
    assertThat(emulator.count("t")).isZero();
  }
}
