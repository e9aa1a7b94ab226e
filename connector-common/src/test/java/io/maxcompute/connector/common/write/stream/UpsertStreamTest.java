package io.maxcompute.connector.common.write.stream;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.upsert.FlushedChanges;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The service forgets each upsert session at its commit. */
class UpsertStreamTest extends StreamFixture {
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

  private static void change(UpsertWriter writer, long id, @Nullable String value) {
    BatchBuilder builder = writer.beginRow(List.of());
    builder.column(0).writeLong(id);
    if (value == null) {
      writer.endDelete();
    } else {
      builder.column(1).writeObject(value);
      writer.endRow();
    }
    writer.sendIfFull();
  }

  private static void flush(UpsertWriter writer, StreamCommitter committer) {
    FlushedChanges flushed = writer.flushWithChanges();
    for (int i = 0; i < flushed.chunks(); i++) {
      committer.add(flushed.next());
    }
    assertThat(flushed.hasNext()).isFalse();
    flushed.sessions().forEach(committer::add);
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
}
