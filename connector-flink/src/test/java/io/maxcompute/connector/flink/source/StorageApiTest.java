package io.maxcompute.connector.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.FlinkTest;
import io.maxcompute.connector.flink.Job;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StorageApiTest extends FlinkTest {
  private static final String QUOTA = "storage.quota";
  private final Seen seen = new Seen();

  @BeforeEach
  void createDeltaTable() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("d", "ds=a", rows(1, 6));
    emulator.insert("d", "ds=b", rows(7, 9));
    emulator.behaviour().storage().blockRows(2);
  }

  @AfterEach
  void nothingElseWasRead() {
    assertThat(emulator.requests(Operation.SUBMIT_SQL, Operation.CREATE_DOWNLOAD)).isEmpty();
  }

  @Test
  void aSavepointInMidSplitGoesOnInTheSameSession() {
    emulator.faults().on(Operation.READ_STORAGE).once().inject(Fault.stall().afterRows(6));
    StreamExecutionEnvironment first = checkpointed(1);
    seen.read(first, source("d", QUOTA, "q").columns("id"));
    Job job = start(first);
    // A batch is handed on only once the next has begun.
    seen.await(range(1, 4));
    String savepoint = job.stopWithSavepoint(directory);

    StreamExecutionEnvironment second = restored(2, savepoint);
    seen.read(second, source("d", QUOTA, "q").columns("id"));
    start(second).awaitEnd();

    assertThat(seen.ids()).isEqualTo(range(1, 9));
    assertThat(emulator.requests(Operation.CREATE_STORAGE_SESSION)).hasSize(1);
  }

  @Test
  void aStreamReadsEachPartition() {
    emulator.addPartitions("d", List.of("ds=a.done", "ds=b.done"));
    StreamExecutionEnvironment env = checkpointed(1);
    seen.read(env, source("d", QUOTA, "q", "scan.discovery-interval", "1 min").columns("id"));

    start(env);

    seen.await(range(1, 9));
  }

  @Test
  void aScanSendsItsFilterAndALookupReadsItToo() {
    TableEnvironment tables = sql();
    String hint = "d /*+ OPTIONS('storage.quota' = 'q'%s) */";
    String select =
        "SELECT e.id, s.ds FROM (SELECT id, PROCTIME() AS seen FROM %s WHERE id IN (2, 8)) AS e JOIN %s FOR SYSTEM_TIME AS OF e.seen AS s ON e.id = s.id"
            .formatted(hint.formatted(""), hint.formatted(", 'lookup.cache' = 'FULL'"));

    assertThat(tables.explainSql(select, ExplainDetail.JSON_EXECUTION_PLAN))
        .contains("over Storage API", "Sends: `id` in (2, 8)");
    assertThat(query(tables, select)).containsExactlyInAnyOrder("2, a", "8, b");
  }
}
