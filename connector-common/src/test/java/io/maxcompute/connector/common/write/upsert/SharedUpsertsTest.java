package io.maxcompute.connector.common.write.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Several writers in one session, and a sequence column. */
class SharedUpsertsTest extends OnEmulator {
  private final MaxCompute service = connect();

  @BeforeEach
  void createTable() {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)"
            + " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4')");
  }

  private TaskResult attempt(SharedUpserts shared, WriteHandle handle, int task, long... ids) {
    WriteSpec spec = Jobs.spec(service, "d", WriteMode.APPEND);
    try (TaskWriter writer = new BatchWrite(service, spec).openTask(handle, task, 0, Jobs.SPOOL)) {
      Jobs.put(writer, spec, LongStream.of(ids).mapToObj(id -> List.of(id, "v", "a")).toList());
      return writer.finishInto(
          partitions ->
              shared.claim(new SharedUpserts.Claim(task, LongStream.of(ids).sum(), partitions)));
    }
  }

  @Test
  void aRetryMayOnlyRepeatItsRows() {
    WriteSpec spec = Jobs.spec(service, "d", WriteMode.APPEND);
    BatchWrite write = new BatchWrite(service, spec);
    WriteHandle handle = write.begin(2);
    try (SharedUpserts shared = new SharedUpserts(service, spec)) {
      attempt(shared, handle, 0, 1, 2);
      attempt(shared, handle, 1);

      assertThatThrownBy(() -> attempt(shared, handle, 0, 1))
          .hasMessageContaining("got other rows");
      assertThatThrownBy(() -> attempt(shared, handle, 0)).hasMessageContaining("got other rows");
      write.commit(
          handle, List.of(attempt(shared, handle, 0, 2, 1), attempt(shared, handle, 1, 3)));
    }

    assertThat(ids("d")).isEqualTo("1 2 3");
    assertThat(EMULATOR.requests(Operation.CREATE_UPSERT)).hasSize(1);
    assertThat(EMULATOR.requests(Operation.COMMIT_UPSERT)).hasSize(1);
  }

  @Test
  void theGreatestSequenceValueWinsAndThenTheLastChange() {
    UpsertSpec spec =
        UpsertSpec.of(Jobs.spec(service, "d", WriteMode.APPEND))
            .orderedBy(settings("sink.sequence-column", "V"));
    try (UpsertWriter writer = new UpsertWriter(service, spec, Jobs.SPOOL);
        UpsertCommitter committer = new UpsertCommitter(service)) {
      for (String change : "+1b +1a +1 +2b -2a +3a -3a +3 +4 +4é +4z".split(" ")) {
        BatchBuilder row = writer.beginRow(List.of("a"));
        row.column(0).writeLong(change.charAt(1) - '0');
        row.column(1).writeObject(change.length() > 2 ? change.substring(2) : null);
        if (change.startsWith("+")) {
          writer.endRow();
        } else {
          writer.endDelete();
        }
      }
      committer.commit(spec, writer.flush());
    }

    assertThat(EMULATOR.rows("d"))
        .containsExactlyInAnyOrder(
            List.of(1L, "b", "a"), List.of(2L, "b", "a"), List.of(4L, "é", "a"));
    assertThatThrownBy(() -> spec.orderedBy(settings("sink.sequence-column", "ds")))
        .hasMessageContaining("among the columns written");
  }

  @Test
  void manyChangesAreSortedInLanesThatSendEachBucketOnce() {
    Random random = new Random(1);
    List<List<Object>> rows = new ArrayList<>();
    for (long id = 0; id < 300; id++) {
      byte[] noise = new byte[8000];
      random.nextBytes(noise);
      rows.add(List.of(id % 200, Base64.getEncoder().encodeToString(noise), "a"));
    }

    Jobs.upsert(service, "d", rows);

    assertThat(Set.copyOf(EMULATOR.rows("d")).equals(Set.copyOf(rows.subList(100, 300)))).isTrue();
    assertThat(EMULATOR.requests(Operation.WRITE_UPSERT)).hasSize(4);
  }
}
