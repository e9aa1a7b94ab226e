package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.tunnel.TableTunnel.StreamRecordPack;
import com.aliyun.odps.tunnel.TableTunnel.StreamUploadSession;
import com.aliyun.odps.tunnel.TunnelException;
import com.aliyun.odps.tunnel.impl.PartitionRecord;
import com.aliyun.odps.tunnel.io.CompressOption.CompressAlgorithm;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tunnel's stream upload. */
class StreamUploadTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTable() {
    emulator.sql("CREATE TABLE t (id BIGINT) PARTITIONED BY (ds STRING)");
  }

  @Test
  void rowsShowWithEachFlush() throws Exception {
    StreamUploadSession session =
        builder().setPartitionSpec("ds=1").setCreatePartition(true).build();

    flush(session, 1);
    assertThat(emulator.rows("t", "ds=1")).isEqualTo(Sdk.ids(1));
    flush(session, 2);
    assertThat(emulator.rows("t", "ds=1")).isEqualTo(Sdk.ids(1, 2));
    assertThat(session.getLastBatchId()).isEqualTo(2);
    assertThat(emulator.requests(Operation.CREATE_STREAM).get(0).supportsSchemaEvolution())
        .isTrue();
  }

  @Test
  void aFlushThatIsSentAgainRepeatsItsRows() throws Exception {
    StreamUploadSession session =
        builder().setPartitionSpec("ds=1").setCreatePartition(true).build();
    emulator.faults().on(Operation.WRITE_STREAM).once().inject(Fault.drop().afterApplying());

    // The client sends it again by itself.
    flush(session, 1);

    assertThat(emulator.rows("t", "ds=1")).isEqualTo(Sdk.ids(1, 1));
  }

  @Test
  void aDynamicSessionCreatesItsPartitions() throws Exception {
    StreamUploadSession session = builder().setDynamicPartition(true).build();
    StreamRecordPack pack = session.newRecordPack();
    for (long id = 1; id <= 2; id++) {
      PartitionRecord record = (PartitionRecord) session.newRecord();
      record.set(0, id);
      record.setPartition(new PartitionSpec("ds=" + id));
      pack.append(record);
    }
    pack.flush();

    assertThat(emulator.rows("t")).containsExactly(row(1L, "1"), row(2L, "2"));
  }

  @Test
  void aNewColumnStopsOnlyASessionThatAsksForTheCheck() throws Exception {
    emulator.addPartitions("t", List.of("ds=1"));
    StreamUploadSession lenient = builder().setPartitionSpec("ds=1").build();
    StreamUploadSession checking =
        builder().setPartitionSpec("ds=1").allowSchemaMismatch(false).build();
    emulator.sql("ALTER TABLE t ADD COLUMNS (v STRING)");

    flush(lenient, 1);
    assertThatThrownBy(() -> flush(checking, 2)).hasMessageContaining("SchemaModified");

    assertThat(emulator.rows("t", "ds=1")).containsExactly(row(1L, null));
    assertThat(
            builder()
                .setPartitionSpec("ds=1")
                .setSchemaVersion("1")
                .build()
                .getSchema()
                .getColumns())
        .hasSize(1);
  }

  @Test
  void refusesAMissingPartitionAndADeltaTable() {
    emulator.sql(
        "CREATE TABLE d (k BIGINT NOT NULL PRIMARY KEY) TBLPROPERTIES ('transactional'='true')");

    assertThatThrownBy(() -> builder().setPartitionSpec("ds=9").build())
        .hasMessageContaining("NoSuchPartition");
    assertThatThrownBy(() -> sdk.tunnel.buildStreamUploadSession("demo", "d").build())
        .hasMessageContaining("MethodNotAllowed");
  }

  private StreamUploadSession.Builder builder() {
    return sdk.tunnel.buildStreamUploadSession("demo", "t");
  }

  private static void flush(StreamUploadSession session, long id)
      throws IOException, TunnelException {
    StreamRecordPack pack =
        session.newRecordPack(Sdk.compression(CompressAlgorithm.ODPS_LZ4_FRAME));
    Record record = session.newRecord();
    record.set(0, id);
    pack.append(record);
    pack.flush();
  }
}
