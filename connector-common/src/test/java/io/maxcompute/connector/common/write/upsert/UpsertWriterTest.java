package io.maxcompute.connector.common.write.upsert;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UpsertWriterTest extends UpsertFixture {
  @ParameterizedTest
  @EnumSource(Compression.class)
  void aRandomChangelogEndsEqualToAMapThroughPassingFaults(Compression compression) {
    set(Options.COMPRESSION, compression.name());
    set(Options.BUFFER_SIZE, "20kb");
    UpsertSpec spec = spec("p");
    emulator.addPartitions("p", List.of("ds=0", "ds=1"));
    emulator.faults().random(compression.ordinal(), 0.05, Duration.ofMillis(20));
    Random random = new Random(compression.ordinal());
    Map<List<Object>, List<Object>> model = new HashMap<>();
    try (UpsertWriter writer = new UpsertWriter(service, spec, spool, 3000, KeepAlive.INTERVAL)) {
      for (int n = 1; n <= 3000; n++) {
        long id = random.nextInt(100);
        String ds = Integer.toString(random.nextInt(2));
        if (random.nextInt(4) == 0) {
          begin(writer, ds, id).endDelete();
          model.remove(List.of(id, ds));
        } else {
          begin(writer, ds, id, "v" + n, n).endRow();
          model.put(List.of(id, ds), row(id, "v" + n, n, ds));
        }
        if (n % 1500 == 0) {
          commit(spec, writer.flush());
          assertThat(emulator.rows("p")).containsExactlyInAnyOrderElementsOf(model.values());
        }
      }
    }
  }

  @Test
  void eachPartitionIsCreatedAndGetsOneSessionThatShowsNothingUntilCommitted() {
    UpsertSpec spec = spec("p");
    try (UpsertWriter writer = writer(spec)) {
      assertThat(writer.flush()).isEmpty();
      for (long id = 0; id < 20; id++) {
        begin(writer, id % 2 == 0 ? "a" : "b", id).endRow();
      }
      assertThat(emulator.partitions("p")).isEmpty();
      List<PendingUpsert> sessions = writer.flush();
      assertThat(sessions).extracting(PendingUpsert::rows).containsExactly(10L, 10L);
      assertThat(emulator.requests(Operation.CREATE_UPSERT)).hasSize(2);
      assertThat(emulator.count("p")).isZero();
      commit(spec, sessions);
    }
    assertThat(emulator.rows("p", "ds=b")).hasSize(10);
  }

  @Test
  void everyTypeArrivesUnchanged() {
    emulator.sql(
        "CREATE TABLE wide (k INT NOT NULL, b BOOLEAN, t TINYINT, s SMALLINT, f FLOAT, d DOUBLE, c DECIMAL(38,2), ts TIMESTAMP,"
            + " m MAP<STRING,ARRAY<STRUCT<x:DATE>>>, PRIMARY KEY (k))"
            + DELTA
            + ");");
    List<Object> values =
        row(
            1,
            true,
            (byte) -2,
            (short) 3,
            4.5f,
            -6.5,
            new BigDecimal("-" + "9".repeat(36) + ".01"),
            Instant.parse("9999-12-31T23:59:59.999999999Z"),
            Map.of("k", row(null, row((Object) null), row(LocalDate.of(1, 1, 1)))));
    upsert(spec("wide"), values.toArray());
    assertThat(emulator.rows("wide")).containsExactly(values);
  }

  @Test
  void aDateKeyIsOneRowFromEveryZone() {
    emulator.sql(
        "CREATE TABLE days (d DATE NOT NULL, v STRING, PRIMARY KEY (d)) TBLPROPERTIES ('transactional'='true');");
    LocalDate day = LocalDate.of(2024, 1, 1);
    TimeZone before = TimeZone.getDefault();
    try {
      for (String zone : List.of("UTC", "Asia/Shanghai")) {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        upsert(spec("days"), day, zone);
      }
    } finally {
      TimeZone.setDefault(before);
    }
    assertThat(emulator.rows("days")).containsExactly(row(day, "Asia/Shanghai"));
  }

  @Test
  void aCharKeyIsOneRowWithOrWithoutPadding() {
    emulator.sql(
        "CREATE TABLE codes (c CHAR(5) NOT NULL, v INT, PRIMARY KEY (c)) TBLPROPERTIES ('transactional'='true');");
    upsert(spec("codes"), "ab", 1);
    upsert(spec("codes"), "ab   ", 2);
    assertThat(emulator.rows("codes")).extracting(row -> row.get(1)).containsExactly(2);
  }

  @Test
  void aPartialUpsertKeepsTheOtherColumns() {
    upsert(spec("t"), 1, "kept", 1);
    upsert(UpsertSpec.of(write("t"), List.of("N", "id")), 1, null, 2);
    assertThat(emulator.rows("t")).containsExactly(row(1L, "kept", 2));
  }

  @Test
  void aPartialUpsertNeedsTheKeyAndTheTablesConsent() {
    assertThatThrownBy(() -> UpsertSpec.of(write("t"), List.of("v")))
        .hasMessageContaining("lack id");
    assertThatThrownBy(() -> UpsertSpec.of(write("t"), List.of("id", "vv")))
        .hasMessageContaining("no column vv");
    try (UpsertWriter writer = writer(UpsertSpec.of(write("p"), List.of("id", "v", "ds")))) {
      begin(writer, "a", 1, "x").endRow();
      assertThatThrownBy(writer::flush)
          .hasMessageContaining("acid.partial.fields.update.enable=true");
    }
    assertThat(emulator.requests(Operation.ABORT_UPSERT)).hasSize(1);
  }

  @Test
  void aTableWithoutAKeyIsRefused() {
    emulator.sql("CREATE TABLE plain (id BIGINT);");
    assertThatThrownBy(() -> spec("plain")).hasMessageContaining("not a Delta table");
  }

  @Test
  void anUpsertNeedsEveryNotNullColumnAndADeleteOnlyItsKey() {
    emulator.sql(
        "CREATE TABLE strict (id BIGINT NOT NULL, v STRING NOT NULL, PRIMARY KEY (id))"
            + DELTA
            + ");");
    UpsertSpec spec = spec("strict");
    upsert(spec, 1, "a");
    try (UpsertWriter writer = writer(spec)) {
      assertThatThrownBy(begin(writer, "", 2)::endRow).hasMessageContaining("NULL in column v");
      writer.beginRow(List.of()).discardRow();
      assertThatThrownBy(begin(writer, "")::endDelete).hasMessageContaining("NULL in column id");
      writer.beginRow(List.of()).discardRow();
      begin(writer, "", 1).endDelete();
      commit(spec, writer.flush());
    }
    assertThat(emulator.rows("strict")).isEmpty();
  }

  @Test
  void aColumnAddedMeanwhileIsNull() {
    UpsertSpec spec = spec("t");
    emulator.sql("ALTER TABLE t ADD COLUMNS (extra BIGINT);");
    upsert(spec, 1, "a", 1);
    assertThat(emulator.rows("t")).containsExactly(row(1L, "a", 1, null));
  }

  @Test
  void aRequestThatLandsLateCannotBringBackAnOldValue() {
    set(Options.TIMEOUT, "1s");
    UpsertSpec spec = spec("t");
    try (Gate gate = new Gate();
        UpsertWriter writer = new UpsertWriter(service, spec, spool, 1, KeepAlive.INTERVAL)) {
      emulator.faults().on(Operation.WRITE_UPSERT).once().inject(Fault.hold(gate).afterBody());
      begin(writer, "", 1, "old").endRow();
      begin(writer, "", 1, "new").endRow();
      List<PendingUpsert> sessions = writer.flush();
      gate.releaseAndWait();
      commit(spec, sessions);
    }
    assertThat(emulator.rows("t")).containsExactly(row(1L, "new", null));
  }

  @Test
  void aMovedSlotIsFollowedToItsNewServer() {
    String moved = "localhost:" + emulator.port();
    emulator.faults().on(Operation.WRITE_UPSERT).once().inject(Fault.slotMoved(moved));
    upsert(spec("t"), 1);
    assertThat(emulator.requests(Operation.WRITE_UPSERT))
        .extracting(request -> request.headers().get("odps-tunnel-routed-server"))
        .containsExactly("127.0.0.1:" + emulator.port(), moved);
    assertThat(emulator.count("t")).isOne();
  }

  @Test
  void aSlotThatMovedWithoutAnAddressIsLookedUp() {
    emulator.faults().on(Operation.WRITE_UPSERT).once().inject(Fault.error(308, "SlotMoved"));
    pending(spec("t"), 1);
    assertThat(emulator.requests(Operation.WRITE_UPSERT, Operation.GET_UPSERT))
        .extracting(Request::status)
        .containsExactly(308, 200, 200);
  }

  @Test
  void aFailedWriteFailsTheFlushAndAbortsEverySession() {
    emulator.faults().on(Operation.WRITE_UPSERT).skip(1).inject(Fault.error(403, "NoPermission"));
    try (UpsertWriter writer = writer(spec("p"))) {
      begin(writer, "a", 1).endRow();
      begin(writer, "b", 1).endRow();
      assertThatThrownBy(writer::flush)
          .hasMessageContainingAll("NoPermission", "ds=b", "request id");
    }
    assertThat(emulator.requests(Operation.WRITE_UPSERT)).hasSize(2);
    assertThat(emulator.requests(Operation.ABORT_UPSERT))
        .extracting(Request::status)
        .containsExactly(200, 200);
  }

  @Test
  @Timeout(60)
  void sessionsAreKeptAliveUntilTheyEnd() throws InterruptedException {
    UpsertSpec spec = spec("t");
    try (UpsertWriter writer =
        new UpsertWriter(service, spec, spool, 1000, Duration.ofMillis(10))) {
      begin(writer, "", 1).endRow();
      List<PendingUpsert> sessions = writer.flush();
      while (emulator.requests(Operation.GET_UPSERT).size() < 2) {
        Thread.sleep(10);
      }
      List<Thread> keepers =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().endsWith("upsert-keep-alive"))
              .toList();
      assertThat(keepers).isNotEmpty();
      commit(spec, sessions);
      for (Thread keeper : keepers) {
        keeper.join();
      }
    }
  }
}
