package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.Column;
import com.aliyun.odps.TableSchema;
import com.aliyun.odps.commons.proto.ProtobufRecordStreamWriter;
import com.aliyun.odps.data.ArrayRecord;
import com.aliyun.odps.data.Char;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TableTunnel.UpsertSession;
import com.aliyun.odps.tunnel.TunnelException;
import com.aliyun.odps.tunnel.streams.UpsertStream;
import com.aliyun.odps.type.TypeInfoParser;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Upsert sessions, driven by the SDK's own stream. */
@Timeout(120)
class UpsertTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  private final List<UpsertSession> sessions = new ArrayList<>();

  /** The SDK takes two seconds to close a session, so no test waits for that. */
  @AfterEach
  void closeInTheBackground() {
    sessions.forEach(session -> new Thread(session::close).start());
  }

  @BeforeEach
  void createTable() {
    emulator.sql(
        """
        CREATE TABLE d (k BIGINT NOT NULL, a STRING, b STRING, PRIMARY KEY (k))
        TBLPROPERTIES ('transactional'='true', 'acid.partial.fields.update.enable'='true')""");
    emulator.insert("d", List.of(row(1, "a1", "b1"), row(2, "a2", "b2"), row(3, "a3", "b3")));
  }

  @Test
  void appliesUpsertsDeletesAndPartialUpdatesAtTheCommit() throws Exception {
    UpsertSession session = open("d");
    try (UpsertStream stream = session.buildUpsertStream().build()) {
      stream.upsert(record(session, 1L, "first", "x"));
      stream.upsert(record(session, 1L, "last", null));
      stream.delete(record(session, 2L));
      stream.upsert(record(session, 3L, null, "partial"), List.of("b"));
      stream.upsert(record(session, 4L, "new", null));
    }
    assertThat(emulator.rows("d")).contains(row(2L, "a2", "b2"));
    session.commit(false);

    assertThat(emulator.rows("d"))
        .containsExactly(row(1L, "last", null), row(3L, "a3", "partial"), row(4L, "new", null));
  }

  @Test
  void hashesEveryTypeOfKeyAsTheSdkDoes() throws Exception {
    emulator.sql(
        """
        CREATE TABLE k (i INT NOT NULL, s STRING NOT NULL, d DATE NOT NULL, t DATETIME NOT NULL,
          ts TIMESTAMP NOT NULL, n DECIMAL(20,2) NOT NULL, c CHAR(5) NOT NULL,
          PRIMARY KEY (i, s, d, t, ts, n, c))
        TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='7')""");
    UpsertSession session = open("k");
    try (UpsertStream stream = session.buildUpsertStream().build()) {
      for (int i = 0; i < 50; i++) {
        Instant time = Instant.ofEpochMilli(i * 1001L);
        stream.upsert(
            record(
                session,
                i,
                "键" + i,
                LocalDate.ofEpochDay(i),
                time.atZone(ZoneOffset.UTC),
                time,
                BigDecimal.valueOf(i, 1),
                new Char("ab")));
      }
    }
    session.commit(false);

    assertThat(emulator.count("k")).isEqualTo(50);
    assertThat(emulator.requests(Operation.WRITE_UPSERT)).hasSize(7);
  }

  @Test
  void acceptsARowInExactlyOneBucket() throws Exception {
    UpsertSession session = open("d");
    TableSchema schema = new TableSchema();
    for (String type : List.of("bigint", "string", "string", "bigint", "bigint", "tinyint")) {
      schema.addColumn(
          new Column(
              "c" + schema.getColumns().size(), TypeInfoParser.getTypeInfoFromTypeString(type)));
    }
    Record record = new ArrayRecord(schema);
    record.set(new Object[] {9L, null, null, null, null, (byte) 'U'});
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (var writer = new ProtobufRecordStreamWriter(schema, body, Sdk.RAW)) {
      writer.write(record);
    }

    List<Integer> statuses = new ArrayList<>();
    for (int bucket = 0; bucket < 16; bucket++) {
      Map<String, String> params =
          Map.of(
              "upsertid",
              session.getId(),
              "bucketid",
              "" + bucket,
              "slotid",
              "0",
              "record_count",
              "1");
      statuses.add(
          sdk.put(
              "/tables/d/upserts",
              params,
              Map.of("odps-tunnel-routed-server", "127.0.0.1:" + emulator.port()),
              body.toByteArray()));
    }

    assertThat(statuses).containsOnlyOnce(200).containsOnly(200, 400);
  }

  @Test
  void anAbortedSessionPublishesNothingAndMayBeForgotten() throws Exception {
    UpsertSession aborted = open("d");
    UpsertSession forgotten = open("d");
    try (UpsertStream stream = aborted.buildUpsertStream().build()) {
      stream.delete(record(aborted, 1L));
    }
    aborted.abort();
    assertThatThrownBy(() -> aborted.commit(false)).hasStackTraceContaining("SessionAborted");

    emulator.behaviour().forgetFinishedUpserts(true);
    forgotten.commit(false);
    assertThatThrownBy(forgotten::getStatus).hasStackTraceContaining("UpsertSessionNotFound");

    assertThat(emulator.count("d")).isEqualTo(3);
  }

  @Test
  void aMovedSlotSendsTheStreamToTheNewServer() throws Exception {
    String server = "localhost:" + emulator.port();
    emulator.faults().on(Operation.WRITE_UPSERT).once().inject(Fault.slotMoved(server));

    UpsertSession session = open(new TableTunnel(sdk.odps), "d");
    try (UpsertStream stream = session.buildUpsertStream().build()) {
      stream.delete(record(session, 1L));
    }

    assertThat(emulator.requests(Operation.WRITE_UPSERT))
        .map(Request::status)
        .containsExactly(308, 200);
    assertThat(emulator.requests(Operation.WRITE_UPSERT).get(1).headers())
        .containsEntry("odps-tunnel-routed-server", server);
  }

  private UpsertSession open(String table) throws IOException, TunnelException {
    return open(sdk.tunnel, table);
  }

  private UpsertSession open(TableTunnel tunnel, String table) throws IOException, TunnelException {
    UpsertSession session = tunnel.buildUpsertSession("demo", table).build();
    sessions.add(session);
    return session;
  }

  private static Record record(UpsertSession session, Object... values) {
    Record record = session.newRecord();
    for (int i = 0; i < values.length; i++) {
      record.set(i, values[i]);
    }
    return record;
  }
}
