package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static io.maxcompute.connector.emulator.Sdk.ids;
import static io.maxcompute.connector.emulator.Sdk.writeIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.tunnel.TableTunnel.DownloadSession;
import com.aliyun.odps.tunnel.TableTunnel.DownloadStatus;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.TableTunnel.UploadStatus;
import com.aliyun.odps.tunnel.TunnelException;
import io.maxcompute.connector.emulator.store.Behaviour.OldSessions;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What upload and download sessions allow and refuse. */
class SessionTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTable() {
    emulator.sql("CREATE TABLE t (id BIGINT)");
  }

  @Test
  void aCommitPublishesTheLastVersionOfEveryBlock() throws Exception {
    UploadSession upload = sdk.upload("t");
    writeIds(upload, 1, 7, 8);
    writeIds(upload, 0, 1);
    writeIds(upload, 1, 2);
    writeIds(upload, 2, 9);
    writeIds(upload, 2);
    assertThat(emulator.rows("t")).isEmpty();

    upload.commit();

    assertThat(emulator.rows("t")).isEqualTo(ids(1, 2));
    assertThat(upload.getBlockList()).containsExactly(0L, 1L, 2L);
    assertThatThrownBy(() -> writeIds(upload, 3, 3)).hasStackTraceContaining("StatusConflict");
    assertThatThrownBy(upload::commit).hasStackTraceContaining("StatusConflict");
    emulator.behaviour().secondCommitSucceeds(true);
    upload.commit();
    assertThat(emulator.rows("t")).isEqualTo(ids(1, 2));
  }

  @Test
  void anOverwriteReplacesOnePartition() throws Exception {
    emulator.sql("CREATE TABLE p (id BIGINT) PARTITIONED BY (ds STRING)");
    emulator.insert("p", "ds=a b", ids(1));
    emulator.insert("p", "ds=c", ids(2));
    UploadSession upload =
        sdk.tunnel.createUploadSession("demo", "p", new PartitionSpec("ds='a b'"), true);
    writeIds(upload, 0, 3);

    upload.commit();

    assertThat(emulator.rows("p")).containsExactly(row(3L, "a b"), row(2L, "c"));
    assertThatThrownBy(() -> sdk.upload("p")).hasStackTraceContaining("MissingPartitionSpec");
    assertThatThrownBy(() -> sdk.tunnel.createUploadSession("demo", "p", new PartitionSpec("ds=z")))
        .hasStackTraceContaining("NoSuchPartition");
  }

  @Test
  void refusesBlockIdsAndValuesOutOfRange() throws Exception {
    emulator.sql("CREATE TABLE strict (id BIGINT NOT NULL, s STRING)");
    emulator.limits().blocksPerSession(8).fieldSize(3);
    UploadSession upload = sdk.upload("strict");

    assertThatThrownBy(() -> writeIds(upload, 8, 1)).hasStackTraceContaining("InvalidBlockID");
    for (List<Object> values : List.of(row(null, "a"), row(1L, new byte[4]))) {
      Record record = upload.newRecord();
      record.set(values.toArray());
      RecordWriter writer = upload.openRecordWriter(0);
      writer.write(record);
      assertThatThrownBy(writer::close).hasStackTraceContaining("DataStoreError");
    }
    assertThat(upload.getBlockList()).isEmpty();
  }

  @Test
  void refusesKindsOfTableThatTunnelCannotServe() {
    emulator.sql(
        """
        CREATE VIEW v AS SELECT id FROM t;
        CREATE EXTERNAL TABLE e (id BIGINT) STORED AS parquet LOCATION 'oss://bucket/e';
        CREATE TABLE d (id BIGINT NOT NULL, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true');
        CREATE TABLE c (id BIGINT) CLUSTERED BY (id) INTO 2 BUCKETS""");

    for (String table : List.of("v", "e", "d", "c")) {
      assertThatThrownBy(() -> sdk.upload(table)).hasStackTraceContaining("MethodNotAllowed");
    }
    for (String table : List.of("v", "e", "d")) {
      assertThatThrownBy(() -> sdk.download(table)).hasStackTraceContaining("MethodNotAllowed");
    }
  }

  @ParameterizedTest
  @CsvSource({"EXPIRED, EXPIRED", "REMEMBERED, CLOSED"})
  void sessionsExpireAfterADay(OldSessions answer, UploadStatus ofCommitted) throws Exception {
    emulator.behaviour().oldSessions(answer);
    UploadSession open = sdk.upload("t");
    UploadSession committed = sdk.upload("t");
    committed.commit();

    emulator.clock().advance(Duration.ofHours(25));

    assertThat(open.getStatus()).isEqualTo(UploadStatus.EXPIRED);
    assertThat(committed.getStatus()).isEqualTo(ofCommitted);
    assertThatThrownBy(open::commit).hasStackTraceContaining("StatusConflict");
    emulator.behaviour().oldSessions(OldSessions.FORGOTTEN);
    assertThatThrownBy(committed::getStatus).hasStackTraceContaining("NoSuchUpload");
  }

  @Test
  void readsRangesBeyondTwoBillionAndClipsThem() throws Exception {
    long count = 3_000_000_000L;
    emulator.generate("t", "", count, List::of);
    DownloadSession download = sdk.download("t");

    assertThat(download.getRecordCount()).isEqualTo(count);
    assertThat(Sdk.drain(download.openRecordReader(count - 2, 10)))
        .isEqualTo(ids(count - 2, count - 1));
    assertThat(Sdk.drain(download.openRecordReader(count + 1, 10))).isEmpty();
    assertThatThrownBy(() -> download.openRecordReader(0, 0))
        .hasStackTraceContaining("InvalidRowRange");
  }

  @Test
  void aChangedTableFailsItsReadersUnlessItOnlyGrewAndTheyAllowIt() throws Exception {
    emulator.insert("t", ids(1));
    DownloadSession download = sdk.download("t");
    emulator.insert("t", ids(2));

    assertThatThrownBy(() -> download.openRecordReader(0, 9))
        .hasStackTraceContaining("TableModified");
    assertThat(Sdk.drain(download.openRecordReader(0, 9, Sdk.RAW, null, true))).isEqualTo(ids(1));
    emulator.overwrite("t", "", ids(3));
    assertThatThrownBy(() -> download.openRecordReader(0, 9, Sdk.RAW, null, true))
        .hasStackTraceContaining("TableModified");
  }

  @Test
  void anAsynchronousDownloadStartsAsInitiating() throws Exception {
    emulator.insert("t", ids(1));
    emulator.behaviour().initiatingPolls(2).dateTransform(true);

    DownloadSession download =
        sdk.tunnel
            .buildDownloadSession("demo", "t")
            .setAsyncMode(true)
            .setWaitAsyncBuild(false)
            .build();

    assertThat(download.getStatus()).isEqualTo(DownloadStatus.INITIATING);
    assertThat(download.getStatus()).isEqualTo(DownloadStatus.NORMAL);
    assertThat(download.getRecordCount()).isEqualTo(1);
    assertThat(sdk.upload("t").isShouldTransform()).isTrue();
  }

  @Test
  void aColumnAddedDuringAnUploadIsNull() throws Exception {
    UploadSession upload = sdk.upload("t");
    emulator.sql("ALTER TABLE t ADD COLUMNS (v STRING)");
    writeIds(upload, 0, 1);
    upload.commit();

    assertThat(Sdk.drain(sdk.download("t").openRecordReader(0, 1))).containsExactly(row(1L, null));
  }

  @Test
  void throttlesAtTheServicesRateUntilTheWindowHasPassed() throws Exception {
    emulator.limits().throttlingMovesClock(true);
    for (int i = 0; i < 200; i++) {
      sdk.download("t");
    }

    assertThatThrownBy(() -> sdk.download("t")).hasStackTraceContaining("FlowExceeded");
    assertThat(emulator.clock().now()).isAfter(Instant.now().plus(Duration.ofMinutes(4)));
    assertThat(sdk.download("t").getRecordCount()).isZero();
  }

  @Test
  void rejectsOverlappingCommits() throws Exception {
    emulator.behaviour().rejectOverlappingCommits(true).commitDuration(Duration.ofMinutes(1));
    UploadSession first = sdk.upload("t");
    UploadSession watcher = sdk.tunnel.getUploadSession("demo", "t", first.getId());
    UploadSession second = sdk.upload("t");
    Thread committer = new Thread(new FutureTask<>(() -> commit(first)));
    committer.setDaemon(true);
    committer.start();
    while (watcher.getStatus() != UploadStatus.CLOSING) {
      Thread.sleep(10);
    }

    assertThatThrownBy(second::commit).hasStackTraceContaining("MetaTransactionFailed");
    assertThat(second.getStatus()).isEqualTo(UploadStatus.NORMAL);
  }

  @Test
  void anOldPrivateCloudRefusesArrow() throws Exception {
    emulator.insert("t", ids(1));
    emulator.behaviour().oldPrivateCloud();
    DownloadSession download = sdk.download("t");

    assertThatThrownBy(() -> download.openArrowRecordReader(0, 1).read())
        .hasStackTraceContaining("MethodNotAllowed");
    assertThat(Sdk.drain(download.openRecordReader(0, 1))).isEqualTo(ids(1));
  }

  private static boolean commit(UploadSession upload) throws IOException, TunnelException {
    upload.commit();
    return true;
  }
}
