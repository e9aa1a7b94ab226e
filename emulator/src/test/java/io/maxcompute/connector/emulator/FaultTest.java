package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Sdk.ids;
import static io.maxcompute.connector.emulator.Sdk.writeIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.aliyun.odps.commons.proto.ProtobufRecordStreamReader;
import com.aliyun.odps.commons.transport.Connection;
import com.aliyun.odps.data.ArrowRecordWriter;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.tunnel.TableTunnel.DownloadSession;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.TableTunnel.UploadStatus;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each kind of fault, as a client meets it. */
@Timeout(120)
class FaultTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTables() {
    emulator.sql("CREATE TABLE t (id BIGINT); CREATE TABLE ten (id BIGINT)");
    emulator.generate("ten", "", 10, List::of);
  }

  @Test
  void rulesChooseByOperationTableBlockAndCount() throws Exception {
    Rule rule =
        emulator
            .faults()
            .on(Operation.WRITE_BLOCK)
            .table("t")
            .block(1)
            .nth(2)
            .inject(Fault.error(503, "Busy"));
    UploadSession upload = sdk.upload("t");

    writeIds(sdk.upload("ten"), 1, 1);
    writeIds(upload, 0, 1);
    writeIds(upload, 1, 1);
    assertThatThrownBy(() -> writeIds(upload, 1, 1)).hasStackTraceContaining("Busy");
    writeIds(upload, 1, 1);

    assertThat(rule.hits()).isEqualTo(1);
    assertThat(emulator.requests(Operation.WRITE_BLOCK))
        .map(Request::status)
        .containsExactly(200, 200, 200, 503, 200);
  }

  @Test
  void aCommitTakesEffectOnlyIfTheFaultComesAfterIt() throws Exception {
    UploadSession upload = sdk.upload("t");
    writeIds(upload, 0, 1);
    Rule before = emulator.faults().on(Operation.COMMIT_UPLOAD).inject(Fault.response(502, ""));
    assertThatThrownBy(upload::commit).isInstanceOf(Exception.class);
    assertThat(upload.getStatus()).isEqualTo(UploadStatus.NORMAL);
    before.remove();
    emulator.faults().on(Operation.COMMIT_UPLOAD).inject(Fault.drop().afterApplying());

    assertThatThrownBy(upload::commit).isInstanceOf(Exception.class);

    assertThat(upload.getStatus()).isEqualTo(UploadStatus.CLOSED);
    assertThat(emulator.rows("t")).isEqualTo(ids(1));
  }

  @Test
  void aBrokenOrCorruptedUploadLeavesTheOldBlock() throws Exception {
    UploadSession upload = sdk.upload("t");
    writeIds(upload, 0, 1);
    List<Fault> faults =
        new ArrayList<>(
            List.of(
                Fault.drop().afterRequestBytes(5),
                Fault.error(403, "AccessDenied").afterRequestBytes(5)));
    // Every byte of a body of one row.
    IntStream.range(0, 25).mapToObj(Fault::corruptRequest).forEach(faults::add);

    for (Fault fault : faults) {
      emulator.faults().on(Operation.WRITE_BLOCK).once().inject(fault);
      assertThatThrownBy(() -> writeIds(upload, 0, 2), fault.toString())
          .isInstanceOf(IOException.class);
    }

    upload.commit();
    assertThat(emulator.rows("t")).isEqualTo(ids(1));
  }

  @Test
  void aCorruptedArrowUploadIsRefused() throws Exception {
    emulator.faults().on(Operation.WRITE_BLOCK).inject(Fault.corruptRequest(150));
    try (RootAllocator allocator = new RootAllocator();
        BigIntVector vector = new BigIntVector("id", allocator)) {
      IntStream.range(0, 100).forEach(i -> vector.setSafe(i, i));
      vector.setValueCount(100);
      ArrowRecordWriter writer = sdk.upload("t").openArrowRecordWriter(0, Sdk.RAW);
      writer.write(VectorSchemaRoot.of(vector));

      assertThatThrownBy(writer::close).hasStackTraceContaining("CorruptedDataStream");
    }
  }

  @Test
  void aHeldUploadLandsAfterALaterOne() throws Exception {
    UploadSession upload = sdk.upload("t");
    Gate gate = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.hold(gate).afterBody());
    FutureTask<?> zombie = writeInBackground(upload);
    gate.awaitArrival();
    writeIds(upload, 0, 2);

    gate.releaseAndWait();
    upload.commit();

    zombie.get();
    assertThat(emulator.rows("t")).isEqualTo(ids(1));
  }

  @Test
  void transfersBeyondTheLimitAreRefused() throws Exception {
    emulator.limits().concurrentTransfers(1);
    UploadSession upload = sdk.upload("t");
    Gate gate = new Gate();
    emulator.faults().on(Operation.WRITE_BLOCK).once().inject(Fault.hold(gate).afterBody());
    FutureTask<?> first = writeInBackground(upload);
    gate.awaitArrival();

    assertThatThrownBy(() -> writeIds(upload, 1, 2)).hasStackTraceContaining("SlotExceeded");
    gate.release();
    first.get();
    writeIds(upload, 1, 2);

    assertThat(upload.getBlockList()).containsExactly(0L, 1L);
  }

  @Test
  void anIdleUploadIsCut() throws Exception {
    UploadSession upload = sdk.upload("t");
    emulator.limits().idleLimit(Duration.ofMillis(100));
    RecordWriter writer = upload.openRecordWriter(0, Sdk.RAW);
    Record record = upload.newRecord();
    for (int i = 0; i < 5000; i++) {
      writer.write(record);
    }
    while (emulator.requests(Operation.WRITE_BLOCK).isEmpty() || emulator.activeRequests() > 0) {
      Thread.sleep(20);
    }

    assertThatThrownBy(writer::close).isInstanceOf(IOException.class);
    assertThat(upload.getBlockList()).isEmpty();
  }

  @Test
  void downloadsEndWhereAndHowTheFaultSays() throws Exception {
    assertThat(readWith(Fault.drop().afterRows(9))).isEqualTo("9 rows, then IOException");
    assertThat(readWith(Fault.drop().afterRows(0))).isEqualTo("0 rows, then IOException");
    assertThat(readWith(Fault.drop().afterResponseBytes(15))).isEqualTo("1 rows, then IOException");
    assertThat(readWith(Fault.corruptResponse(1))).startsWith("0 rows, then");
    assertThat(readWith(Fault.shortStream(3))).isEqualTo("3 rows");
    assertThat(readWith(Fault.endResponse().afterRows(4))).isEqualTo("4 rows");
    assertThat(readWith(Fault.emptyOk())).isEqualTo("0 rows");
    assertThat(readWith(Fault.stall(Duration.ofMillis(50)).afterRows(1)))
        .isEqualTo("1 rows, then IOException");
    assertThat(readWith(Fault.run(() -> emulator.overwrite("ten", "", ids(7))).afterRows(5)))
        .isEqualTo("10 rows");
    assertThat(emulator.rows("ten")).isEqualTo(ids(7));
  }

  @Test
  void aTaskCanFailBeforeOrAfterItsEffect() {
    emulator.faults().on(Operation.SUBMIT_SQL).sql("table t;").inject(Fault.failSql("early"));
    emulator
        .faults()
        .on(Operation.SUBMIT_SQL)
        .sql("table ten;")
        .inject(Fault.failSql("late").afterSqlRan());

    assertThatThrownBy(() -> sdk.sql("DROP TABLE t;")).hasMessage("early");
    assertThatThrownBy(() -> sdk.sql("DROP TABLE ten;")).hasMessage("late");
    assertThat(emulator.tables()).containsExactly("t");
  }

  @Test
  void aSeedFixesWhichRequestsFail() throws Exception {
    UploadSession upload = sdk.upload("t");
    List<List<Boolean>> runs = new ArrayList<>();
    for (long seed : new long[] {1, 1, 2}) {
      Rule rule = emulator.faults().random(seed, 0.5, Duration.ofMillis(10));
      List<Boolean> failed = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        failed.add(catchThrowable(() -> writeIds(upload, 0, 1)) != null);
      }
      rule.remove();
      runs.add(failed);
    }

    assertThat(runs.get(0)).contains(true, false).isEqualTo(runs.get(1)).isNotEqualTo(runs.get(2));
  }

  /** Reads through the SDK's decoder, without the retries of its reader. */
  private String readWith(Fault fault) throws Exception {
    DownloadSession download = sdk.download("ten");
    emulator.faults().on(Operation.READ).once().inject(fault);
    Map<String, String> params =
        Map.of("data", "", "downloadid", download.getId(), "rowrange", "(0,10)");
    Connection connection = sdk.connect("GET", "/tables/ten", params, Map.of());
    int rows = 0;
    try {
      ProtobufRecordStreamReader reader =
          new ProtobufRecordStreamReader(
              download.getSchema(), connection.getInputStream(), Sdk.RAW);
      while (reader.read() != null) {
        rows++;
      }
      return rows + " rows";
    } catch (IOException e) {
      return rows + " rows, then IOException";
    } finally {
      connection.disconnect();
    }
  }

  private static FutureTask<?> writeInBackground(UploadSession upload) {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              writeIds(upload, 0, 1);
              return true;
            });
    new Thread(task).start();
    return task;
  }
}
