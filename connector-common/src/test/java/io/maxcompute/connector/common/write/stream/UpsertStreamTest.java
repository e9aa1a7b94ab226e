package io.maxcompute.connector.common.write.stream;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.upsert.FlushedChanges;
import io.maxcompute.connector.common.write.upsert.LocalLedger;
import io.maxcompute.connector.common.write.upsert.SessionSharing;
import io.maxcompute.connector.common.write.upsert.UpsertLedger;
import io.maxcompute.connector.common.write.upsert.UpsertShare;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The service forgets each upsert session at its commit. */
class UpsertStreamTest extends StreamFixture {
  private final UpsertLedger.Access ledger = new LocalLedger();
  private final SessionSharing alone = new SessionSharing(ledger, "sink", 0, 1, 0, 0);

  @BeforeEach
  void createTable() {
    EMULATOR.limits().noRateLimits();
    EMULATOR.behaviour().forgetFinishedUpserts(true);
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, other STRING, PRIMARY KEY (id)) TBLPROPERTIES"
            + " ('transactional'='true', 'write.bucket.num'='1', 'acid.partial.fields.update.enable'='true')");
  }

  private static UpsertWriter upserts(MaxCompute service) {
    return new UpsertWriter(
        service, UpsertSpec.of(spec(service, "d"), List.of("id", "v")), Jobs.SPOOL);
  }

  private void change(UpsertWriter writer, long id, @Nullable String value) {
    change(writer, alone, id, value);
  }

  private static void change(
      UpsertWriter writer, SessionSharing sharing, long id, @Nullable String value) {
    BatchBuilder builder = writer.beginRow(List.of());
    builder.column(0).writeLong(id);
    if (value == null) {
      writer.endDelete();
    } else {
      builder.column(1).writeObject(value);
      writer.endRow();
    }
    writer.sendIfFull(sharing);
  }

  private void flush(UpsertWriter writer, StreamCommitter committer) {
    committer.add(flush(writer, alone, committer), 1, ledger);
  }

  private static List<UpsertShare> flush(
      UpsertWriter writer, SessionSharing sharing, StreamCommitter committer) {
    FlushedChanges flushed = writer.flushWithChanges(sharing);
    for (int i = 0; i < flushed.chunks(); i++) {
      committer.add(flushed.next());
    }
    assertThat(flushed.hasNext()).isFalse();
    return flushed.shares();
  }

  /** One of two writers, which upload whenever they have a change. */
  private final class Task implements AutoCloseable {
    final UpsertWriter writer = upserts(connect("sink.buffer-size", "1B"));
    final SessionSharing sharing;

    Task(int index) {
      sharing = new SessionSharing(ledger, "sink", index, 2, 0, 0);
    }

    void change(long id, @Nullable String value) {
      UpsertStreamTest.change(writer, sharing, id, value);
    }

    List<UpsertShare> checkpoint(long id, StreamCommitter committer) {
      List<UpsertShare> shares = flush(writer, sharing, committer);
      sharing.beginRound(id);
      return shares;
    }

    @Override
    public void close() {
      writer.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"none committed", "first committed", "both committed", "expired", "first expired"})
  void aRestoreEndsWithTheLastChanges(String fate) throws IOException {
    EMULATOR.insert("d", List.of(row(1, "old", "mine")));
    MaxCompute service = connect();
    StreamCommitter committer = committer(service, spec(service, "d"), "run");
    byte[] state;
    try (UpsertWriter writer = upserts(service)) {
      change(writer, 1, "first");
      change(writer, 2, "first");
      change(writer, 3, "first");
      flush(writer, committer);
      prepare(committer, 0);
      if (fate.equals("first expired")) {
        EMULATOR.behaviour().forgetFinishedUpserts(false);
        EMULATOR.clock().advance(Duration.ofHours(25));
      }
      change(writer, 1, "second");
      change(writer, 2, null);
      flush(writer, committer);
      state = prepare(committer, 0);
    }
    switch (fate) {
      case "first committed" -> committer.commit(1);
      case "both committed" -> committer.commit(2);
      case "expired" -> EMULATOR.clock().advance(Duration.ofHours(25));
      default -> {}
    }
    EMULATOR.sql("ALTER TABLE d ADD COLUMNS (added BIGINT)");

    for (int restart = 0; restart < 2; restart++) {
      assertThat(restore(service, "d", "run", state).backlog().bytes()).isZero();
      assertThat(EMULATOR.rows("d"))
          .containsExactlyInAnyOrder(row(1L, "second", "mine", null), row(3L, "first", null, null));
    }
  }

  @Test
  void aLostReplyToTheCommitNeedsNoRestart() throws IOException {
    on(Operation.COMMIT_UPSERT).once().inject(Fault.drop().afterApplying());
    MaxCompute service = connect();
    StreamCommitter committer = committer(service, spec(service, "d"), "run");
    try (UpsertWriter writer = upserts(service)) {
      change(writer, 1, "first");
      flush(writer, committer);
    }
    checkpoint(committer, 0);
    assertThat(EMULATOR.rows("d")).containsExactly(row(1L, "first", null));
    assertThat(EMULATOR.requests(Operation.CREATE_UPSERT)).hasSize(2);
  }

  @Test
  void aSessionBeforeOneThatIsCommittedIsNotSentAgain() throws IOException {
    MaxCompute service = connect();
    StreamCommitter committer = committer(service, spec(service, "d"), "run");
    try (UpsertWriter writer = upserts(service)) {
      change(writer, 1, "first");
      flush(writer, committer);
      prepare(committer, 0);
      change(writer, 1, "second");
      flush(writer, committer);
    }
    byte[] state = prepare(committer, 0);
    committer.commit(1);
    EMULATOR.behaviour().forgetFinishedUpserts(false);
    committer.commit(2);

    restore(service, "d", "run", state);
    assertThat(EMULATOR.requests(Operation.CREATE_UPSERT)).hasSize(2);
    assertThat(EMULATOR.rows("d")).containsExactly(row(1L, "second", null));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manyChangesGoAheadIntoOneSessionAndAreAllKept(boolean replyIsLost) throws IOException {
    if (replyIsLost) {
      on(Operation.WRITE_UPSERT).nth(2).inject(Fault.drop().afterApplying());
    }
    MaxCompute service = connect("sink.buffer-size", "300KB");
    StreamCommitter committer = committer(service, spec(service, "d"), "run");
    try (UpsertWriter writer = upserts(service)) {
      for (long i = 0; i < 300; i++) {
        change(writer, i % 200, noise(i, 10_000));
      }
      assertThat(EMULATOR.requests(Operation.WRITE_UPSERT)).hasSizeGreaterThan(1);
      flush(writer, committer);
    }
    // An unanswered request could land after later ones, so its session is given up.
    assertThat(EMULATOR.requests(Operation.CREATE_UPSERT)).hasSize(replyIsLost ? 2 : 1);
    byte[] state = checkpoint(committer, 0);
    List<List<Object>> expected =
        LongStream.range(100, 300).mapToObj(i -> row(i % 200, noise(i, 10_000), null)).toList();
    assertThat(EMULATOR.rows("d")).containsExactlyInAnyOrderElementsOf(expected);

    EMULATOR.sql("TRUNCATE TABLE d");
    restore(service, "d", "run", state);
    assertThat(EMULATOR.rows("d")).containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @CsvSource({"nothing, 1", "a lost reply, 3", "a stray writer, 2"})
  void writersShareOneCommitWhateverSpoilsTheirSession(String trouble, int sessions)
      throws IOException {
    if (trouble.equals("a lost reply")) {
      on(Operation.WRITE_UPSERT).nth(2).inject(Fault.drop().afterApplying());
    }
    MaxCompute service = connect();
    StreamCommitter committer = committer(service, spec(service, "d"), "run");
    List<UpsertShare> shares = new ArrayList<>();
    try (Task first = new Task(0);
        Task second = new Task(1);
        Task stray = new Task(2)) {
      first.change(1, "old");
      second.change(2, "old");
      if (trouble.equals("a stray writer")) {
        stray.change(3, "never reported");
      }
      first.change(1, "new");
      second.change(2, "new");
      shares.addAll(first.checkpoint(1, committer));
      shares.addAll(second.checkpoint(1, committer));
    }
    committer.add(shares, 1, ledger);
    byte[] state = checkpoint(committer, 0);

    assertThat(EMULATOR.rows("d"))
        .containsExactlyInAnyOrder(row(1L, "new", null), row(2L, "new", null));
    assertThat(EMULATOR.requests(Operation.CREATE_UPSERT)).hasSize(sessions);
    assertThat(EMULATOR.requests(Operation.COMMIT_UPSERT)).hasSize(1);

    EMULATOR.sql("TRUNCATE TABLE d");
    assertThat(restore(service, "d", "run", state).backlog().bytes()).isZero();
    assertThat(EMULATOR.rows("d"))
        .containsExactlyInAnyOrder(row(1L, "new", null), row(2L, "new", null));
  }

  @Test
  void aCheckpointThatOnlySomeWritersTookKeepsTheOrderAndTheNextRoundApart() throws IOException {
    MaxCompute service = connect();
    StreamCommitter committer = committer(service, spec(service, "d"), "run");
    try (Task first = new Task(0);
        Task second = new Task(1)) {
      first.change(1, "old");
      List<UpsertShare> shares = new ArrayList<>(first.checkpoint(1, committer));
      first.change(1, "new");
      shares.addAll(first.checkpoint(2, committer));
      first.change(1, "after the checkpoint");
      second.change(2, "new");
      shares.addAll(second.checkpoint(2, committer));
      committer.add(shares, 2, ledger);
      checkpoint(committer, 0);
    }

    assertThat(EMULATOR.rows("d"))
        .containsExactlyInAnyOrder(row(1L, "new", null), row(2L, "new", null));
    assertThat(EMULATOR.requests(Operation.CREATE_UPSERT)).hasSize(3);
  }
}
