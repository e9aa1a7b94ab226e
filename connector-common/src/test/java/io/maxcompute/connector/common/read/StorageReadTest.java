package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.http.CapturedLog;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.store.StorageBehaviour.Refusal;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class StorageReadTest extends OnEmulator {
  private static final long ALL = ScanPlanner.NO_LIMIT;
  private static final Filter FROM_ZERO =
      new Filter.Comparison("id", Filter.Operator.GREATER_OR_EQUAL, 0L);
  private static final String TYPES =
      "id BIGINT, a TINYINT, b SMALLINT, c INT, d FLOAT, e DOUBLE, f BOOLEAN, g DECIMAL(38,2), h CHAR(3), i BINARY, j DATE, k DATETIME, l TIMESTAMP, m ARRAY<TIMESTAMP_NTZ>, n MAP<STRING,ARRAY<BOOLEAN>>, o STRUCT<x:BOOLEAN,y:STRING,z:TIMESTAMP>";

  /** One scan of all columns, unless it names some. */
  private static final class Scan {
    final MaxCompute service;
    final Projection projection;
    final ScanPlanner planner;
    final List<PartitionSpec> partitions;

    Scan(
        MaxCompute service,
        String table,
        ScanKind kind,
        Pushdown pushdown,
        @Nullable List<String> columns) {
      this.service = service;
      Relation relation = Jobs.relation(service, table);
      projection = columns == null ? Projection.all(relation) : Projection.of(relation, columns);
      planner = new ScanPlanner(service, relation, projection, kind, pushdown);
      partitions = relation.partitions(service, PartitionSpec.NONE);
    }

    List<ReadSplit> plan(long limit) {
      return planner.plan(partitions, limit, 1);
    }

    List<List<Object>> read() {
      return read(plan(ALL));
    }

    List<List<Object>> read(List<ReadSplit> splits) {
      return Jobs.read(service, projection, splits);
    }

    String explain() {
      return planner.explainInFull(partitions, ALL);
    }
  }

  @BeforeEach
  void createDeltaTable() {
    EMULATOR.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    EMULATOR.insert("d", Jobs.ids(1, 100));
    EMULATOR.insert("t", Jobs.ids(1, 100));
    EMULATOR.behaviour().initiatingPolls(0).storage().blockRows(10).blocksPerSplit(3);
  }

  private static MaxCompute storage(String... more) {
    return connect(
        Stream.concat(Stream.of("storage.quota", "pay-as-you-go"), Stream.of(more))
            .toArray(String[]::new));
  }

  private static Scan scan(String table, String... options) {
    return new Scan(storage(options), table, ScanKind.BATCH, Pushdown.NONE, null);
  }

  private static Scan filtered(String table, Filter filter) {
    return new Scan(storage(), table, ScanKind.BATCH, new Pushdown(filter, true), null);
  }

  private static void assertOnlyStorageWasRead() {
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL, Operation.CREATE_DOWNLOAD)).isEmpty();
  }

  private static Batch firstBatch(Scan scan, ReadSplit split) {
    Batch batch = new Batch(scan.projection.download());
    try (ScanReader reader = new ScanReader(scan.service, batch.columns())) {
      reader.open(split);
      reader.next(batch);
    }
    return batch;
  }

  private static Set<Thread> downloadThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("maxcompute-download"))
        .collect(Collectors.toCollection(HashSet::new));
  }

  private static List<Object> everyType(long id) {
    Instant time =
        Instant.parse(id % 2 == 0 ? "0001-01-01T00:00:00.000001Z" : "9999-12-31T23:59:59.999999Z");
    List<Object> values =
        row(
            id,
            id % 100,
            -id,
            id,
            id / 3f,
            -id / 7d,
            id % 3 == 0,
            BigDecimal.valueOf(-id).movePointRight(30),
            "é",
            ("b" + id).getBytes(UTF_8),
            LocalDate.ofEpochDay(-id),
            time,
            time,
            row(null, LocalDateTime.of(1969, 12, 31, 23, 59, 59, 1000)),
            Map.of("k" + id, row(id % 2 == 0, null)),
            row(id % 5 == 0 ? null : id % 2 == 0, "y" + id, time));
    values.set(1 + (int) (id % 15), null);
    return values;
  }

  private static String text(List<List<Object>> rows) {
    return Arrays.deepToString(rows.stream().map(List::toArray).toArray());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "none"})
  void valuesEqualThoseOverTunnelWhereverAStreamBreaks(String compression) {
    EMULATOR.sql("CREATE TABLE e (" + TYPES + ")");
    EMULATOR.generate("e", "", 200, StorageReadTest::everyType);
    EMULATOR.behaviour().storage().blockRows(50);
    String expected = text(Jobs.read(connect(), "e"));
    EMULATOR.clearRequests();

    for (Filter filter : List.of(Filter.ALL, FROM_ZERO)) {

      on(Operation.READ_STORAGE).once().inject(Fault.endResponse().afterRows(63));
      on(Operation.READ_STORAGE)
          .nth(2)
          .inject(Fault.errorInStream("InternalServerError").afterRows(60));
      on(Operation.READ_STORAGE).nth(4).inject(Fault.drop().afterResponseBytes(5000));
      Scan scan =
          new Scan(
              storage("tunnel.compression", compression, "scan.streams", "1"),
              "e",
              ScanKind.BATCH,
              new Pushdown(filter, true),
              null);

      assertThat(text(scan.read())).isEqualTo(expected);
      assertThat(scan.service.stats().reopens()).isGreaterThanOrEqualTo(2);
      EMULATOR.faults().clear();
    }
    assertOnlyStorageWasRead();
  }

  @Test
  void valuesOfEveryTypeAreRightAfterAPositionInsideABatch() {
    EMULATOR.sql("CREATE TABLE e (" + TYPES + ")");
    EMULATOR.generate("e", "", 40, StorageReadTest::everyType);
    EMULATOR.behaviour().storage().blockRows(40);
    Scan scan = filtered("e", FROM_ZERO);
    ReadSplit split = scan.plan(ALL).get(0);

    ReadSplit rest = split.after(11, firstBatch(scan, split).fingerprint(10));

    assertThat(text(scan.read(List.of(rest))))
        .isEqualTo(text(Jobs.read(connect(), "e").subList(11, 40)));
  }

  @Test
  void aDeltaTableAndTwoThousandPartitionsNeedNoSqlAndNoWait() {
    IntStream.range(0, 2000)
        .forEach(i -> EMULATOR.insert("pp", "ds=d" + i / 20 + ",hh=" + i % 20, Jobs.ids(i, i)));
    EMULATOR.behaviour().initiatingPolls(2);

    assertThat(scan("pp").read())
        .hasSize(2000)
        .doesNotHaveDuplicates()
        .contains(row(1234L, "v1234", "d61", 14));
    assertThat(EMULATOR.requests(Operation.CREATE_STORAGE_SESSION)).hasSize(10);
    assertThat(scan("d").read()).isEqualTo(Jobs.ids(1, 100));
    assertOnlyStorageWasRead();
    assertThat(EMULATOR.requests()).noneMatch(request -> request.status() == 429);
  }

  @Test
  void everyCallNamesTheQuotaAndNoneIsMadeWithoutOne() {
    EMULATOR.behaviour().initiatingPolls(1);
    Jobs.read(connect("tunnel.quota", "exclusive"), "t");
    Jobs.read(storage("scan.mode", "tunnel"), "t");
    assertThat(EMULATOR.requests(Operation.CREATE_STORAGE_SESSION)).isEmpty();
    EMULATOR.clearRequests();

    scan("t", "tunnel.quota", "exclusive").read();

    assertThat(
            EMULATOR.requests(
                Operation.ROUTE,
                Operation.CREATE_STORAGE_SESSION,
                Operation.GET_STORAGE_SESSION,
                Operation.READ_STORAGE))
        .hasSize(4)
        .allMatch(request -> "pay-as-you-go".equals(request.params().get("quotaName")));
    assertThatThrownBy(() -> Jobs.read(connect("scan.mode", "storage"), "t"))
        .hasMessageContaining("Set 'storage.quota'");
  }

  @Test
  void aWriteNeverCallsIt() {
    // An overwrite counts the rows of a partition that appears while it runs.
    on(Operation.WRITE_BLOCK)
        .once()
        .inject(
            Fault.run(
                () -> {
                  nextSecond();
                  nextSecond();
                  EMULATOR.addPartitions("p", List.of("ds=new"));
                }));

    Jobs.write(
        storage("scan.mode", "storage"),
        "p",
        WriteMode.OVERWRITE,
        List.of(List.of(row(2L, "x", "a"), row(3L, "x", "b"))));

    assertThat(ids("p")).isEqualTo("2 3");
    assertThat(EMULATOR.requests(Operation.CREATE_DOWNLOAD)).isNotEmpty();
    assertThat(EMULATOR.requests(Operation.CREATE_STORAGE_SESSION)).isEmpty();
  }

  @Test
  void aFilterSkipsBlocksAndOnADeltaTableUsesOnlyTheKey() {
    Filter filter =
        new Filter.And(
            List.of(
                new Filter.In("id", Set.of(15L, 95L)),
                new Filter.Comparison("v", Filter.Operator.EQUAL, "v15")));
    Scan plain = filtered("t", filter);
    Scan delta = filtered("d", filter);

    assertThat(plain.explain())
        .isEqualTo(
            "Storage API, which is billed to the quota pay-as-you-go. Sends: `id` in (15, 95) and `v` = 'v15'");
    assertThat(plain.read()).hasSize(20).contains(row(15L, "v15"));
    assertThat(List.of(plain.service.stats().rowsPlanned(), plain.service.stats().rowsReceived()))
        .containsExactly(100L, 20L);
    assertThat(delta.explain()).endsWith("Sends: `id` in (15, 95)");
    assertThat(delta.read()).hasSize(20);
    assertThat(filtered("t", new Filter.Not(new Filter.IsNull("v"))).plan(ALL))
        .allMatch(split -> split.rowCount().isPresent());
    assertOnlyStorageWasRead();
  }

  @Test
  void aTaskHasSeveralSplitsInFlight() {
    Gate later = new Gate();
    on(Operation.READ_STORAGE).skip(1).inject(Fault.hold(later));

    CompletableFuture<List<List<Object>>> rows = CompletableFuture.supplyAsync(scan("d")::read);
    later.awaitArrivals(3);
    later.release();

    assertThat(rows.join()).isEqualTo(Jobs.ids(1, 100));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void requestsAheadEndWithTheirReaderAndNoneStartsAfterThrottling(boolean throttled)
      throws InterruptedException {
    if (throttled) {
      on(Operation.READ_STORAGE).once().inject(Fault.error(429, "SlotExceeded"));
    }
    on(Operation.READ_STORAGE)
        .when(request -> !request.params().get("Index").equals("0"))
        .inject(Fault.stall());
    Scan scan = scan("d");
    Batch batch = new Batch(scan.projection.download());
    Set<Thread> ofOtherTests = downloadThreads();
    Set<Thread> ahead;
    try (ScanReader reader = new ScanReader(scan.service, batch.columns())) {
      reader.open(scan.plan(ALL).get(0));
      reader.next(batch);
      reader.next(batch);
      ahead = downloadThreads();
      ahead.removeAll(ofOtherTests);
    }

    assertThat(ahead).hasSize(throttled ? 0 : 3);
    for (Thread thread : ahead) {
      thread.join(10_000);
      assertThat(thread.isAlive()).isFalse();
    }
  }

  @Test
  void aKeyThatMightNotArriveUnchangedGetsASessionOfItsOwn() {
    EMULATOR.sql("CREATE TABLE old (id BIGINT, v STRING) PARTITIONED BY (n BIGINT)");
    EMULATOR.insert("old", "n=2", Jobs.ids(1, 1));
    EMULATOR.insert("old", "n=late", Jobs.ids(2, 2));

    assertThat(scan("old").read()).containsExactly(row(1L, "v1", "2"), row(2L, "v2", "late"));
    assertOnlyStorageWasRead();
  }

  @Test
  void aTableThatChangedSincePlanningIsRefused() {
    Scan scan = scan("t");
    EMULATOR.sql("DROP TABLE t; CREATE TABLE t (id DOUBLE, v STRING)");

    assertThatThrownBy(() -> scan.plan(ALL)).hasMessageContainingAll("id BIGINT", "id DOUBLE");
  }

  @Test
  void aStoredPlaceGoesOnOnlyIfTheRowsBeforeItAreTheSame() {
    Scan scan = scan("d");
    ReadSplit split = scan.plan(ALL).get(0);
    Batch batch = firstBatch(scan, split);
    List<ReadSplit> rest =
        List.of(ReadSplit.fromBytes(split.after(7, batch.fingerprint(6)).toBytes()));

    // Checkpoints hold this number, so a later release must compute the same.
    assertThat(batch.fingerprint(6)).isEqualTo(2023846914458729711L);
    assertThat(scan.read(rest)).isEqualTo(Jobs.ids(8, 100));
    assertThatThrownBy(() -> Jobs.read(connect(), scan.projection, rest))
        .hasMessageContaining("Set the option again");
    assertThatThrownBy(() -> scan.read(List.of(split.after(101, 0))))
        .hasMessageContaining("first 101 rows are not the same");
    EMULATOR.behaviour().storage().reordersSplits(true);
    assertThatThrownBy(() -> scan.read(rest)).hasMessageContaining("first 7 rows are not the same");
  }

  @Test
  void aBrokenSplitThatComesInAnotherOrderFailsTheRead() {
    EMULATOR.behaviour().storage().reordersSplits(true);
    on(Operation.READ_STORAGE).once().inject(Fault.endResponse().afterRows(15));

    assertThatThrownBy(scan("d")::read).hasMessageContaining("first 10 rows are not the same");
  }

  @Test
  void countsComeFromOneColumnAndAreHeldAgainstTheRead() {
    Scan scan = new Scan(storage(), "d", ScanKind.COUNTED, Pushdown.NONE, null);
    List<ReadSplit> splits = scan.plan(ALL);
    assertThat(ReadSplit.countRows(splits)).isEqualTo(100);
    assertThat(scan.read(scan.plan(12))).isEqualTo(Jobs.ids(1, 12));
    assertThat(new Scan(storage(), "d", ScanKind.COUNTED, Pushdown.NONE, List.of()).read())
        .hasSize(100);
    assertThat(new Scan(storage(), "d", ScanKind.BATCH, Pushdown.NONE, List.of()).read())
        .hasSize(100);

    on(Operation.READ_STORAGE).once().inject(Fault.shortStream(5));
    assertThatThrownBy(() -> scan.read(splits)).hasMessageContaining("does not have the 100 rows");
    on(Operation.READ_STORAGE).once().inject(Fault.shortStream(5));
    assertThat(scan("t").read()).isEqualTo(Jobs.ids(1, 100));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTransactionalTableIsReadInWhicheverModeItTakes(boolean swapped) {
    EMULATOR.sql(
        "CREATE TABLE x (id BIGINT, v STRING) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    EMULATOR.insert("x", "ds=a", Jobs.ids(1, 1));
    EMULATOR.behaviour().storage().swappedSplitModes(swapped);

    assertThat(filtered("x", FROM_ZERO).read()).containsExactly(row(1L, "v1", "a"));
    assertThat(filtered("d", FROM_ZERO).read()).isEqualTo(Jobs.ids(1, 100));
    assertOnlyStorageWasRead();
  }

  @ParameterizedTest
  @EnumSource(value = Refusal.class, mode = EnumSource.Mode.EXCLUDE, names = "NONE")
  void aRefusalWhilePlanningFallsBackWithOneLine(Refusal refusal) {
    EMULATOR.behaviour().storage().refusal(refusal);

    try (CapturedLog log = new CapturedLog()) {
      assertThat(scan("t").read()).isEqualTo(Jobs.ids(1, 100));
      assertThat(log.text())
          .containsOnlyOnce("Storage API")
          .contains("over Tunnel (not the Storage API: HTTP ");
    }
    assertThat(scan("d").read()).isEqualTo(Jobs.ids(1, 100));
    assertThatThrownBy(scan("t", "scan.mode", "storage")::read)
        .isInstanceOf(ServiceException.class);
  }

  @Test
  void aReplyThatIsNotJsonFallsBackButThrottlingAndAWrongKeyDoNot() {
    on(Operation.CREATE_STORAGE_SESSION).inject(Fault.emptyOk());
    assertThat(scan("t", "retry.timeout", "1ms").plan(ALL))
        .allMatch(split -> split.transport() == Transport.TUNNEL);

    for (Fault fault :
        List.of(
            Fault.error(429, "FlowExceeded"),
            Fault.error(503, "ServiceUnavailable"),
            Fault.error(401, "Unauthorized"))) {
      EMULATOR.faults().clear();
      on(Operation.CREATE_STORAGE_SESSION).inject(fault);
      assertThatThrownBy(scan("t", "retry.timeout", "1ms")::read).hasMessageContaining("Injected");
    }
  }

  @Test
  void whatItCannotServeIsNeverAskedOfIt() {
    EMULATOR.sql(
        "CREATE VIEW w AS SELECT id FROM t; CREATE TABLE j (id BIGINT, c ARRAY<JSON>); CREATE TABLE n (id BIGINT, c DECIMAL(38,0), at TIMESTAMP)");
    EMULATOR.addPartitions("pp", List.of("ds=a,hh=1", "ds=a,hh=01"));

    Map.of("w", "no views", "j", "ARRAY<JSON>", "n", "at TIMESTAMP", "pp", "several spellings")
        .forEach(
            (table, reason) -> {
              assertThat(scan(table).explain()).contains("(not the Storage API: ", reason);
              assertThatThrownBy(scan(table, "scan.mode", "storage")::explain)
                  .hasMessageContaining(reason);
            });
    Relation old =
        TimeTravel.apply(
            Jobs.relation(connect(), "d"), settings("versionAsOf", "2"), ZoneOffset.UTC);
    assertThat(
            new ScanPlanner(storage(), old, Projection.all(old))
                .explain(List.of(PartitionSpec.NONE), ALL))
        .startsWith("SQL")
        .contains("no old versions");
    assertThat(scan("p").planner.explain(List.of(PartitionSpec.NONE.with("ds", "2026/01")), ALL))
        .startsWith("Tunnel")
        .contains("'/' or '='");
    assertThat(new Scan(storage(), "j", ScanKind.BATCH, Pushdown.NONE, List.of("id")).explain())
        .startsWith("Storage API");
    assertThat(EMULATOR.requests(Operation.CREATE_STORAGE_SESSION)).isEmpty();
  }

  @Test
  void splitsNeverGoOnInAnotherSessionOrTransport() {
    for (String table : List.of("t", "d")) {
      Scan scan = scan(table);
      List<ReadSplit> splits = scan.plan(ALL);
      on(Operation.READ_STORAGE).once().inject(Fault.error(403, "NoPermission"));
      assertThatThrownBy(() -> scan.read(splits)).hasMessageContaining("NoPermission");

      EMULATOR.clock().advance(Duration.ofHours(25));
      assertThatThrownBy(() -> scan.read(splits))
          .hasMessageContaining("is EXPIRED")
          .hasStackTraceContaining("SessionExpired");
    }
    assertThat(EMULATOR.requests(Operation.CREATE_STORAGE_SESSION)).hasSize(2);
    assertOnlyStorageWasRead();
  }

  @Test
  void noPartitionsMeansNoSessionAndKeysAloneAreRead() {
    assertThat(scan("p").read()).isEmpty();
    assertThat(EMULATOR.requests(Operation.CREATE_STORAGE_SESSION)).isEmpty();

    EMULATOR.insert("p", "ds=a", Jobs.ids(1, 2));
    EMULATOR.insert("p", "ds=b", Jobs.ids(3, 3));
    EMULATOR.addPartitions("p", List.of("ds=c"));
    for (ScanKind kind : List.of(ScanKind.BATCH, ScanKind.BY_PARTITION)) {
      assertThat(new Scan(storage(), "p", kind, Pushdown.NONE, List.of("ds")).read())
          .containsExactly(row("a"), row("a"), row("b"));
    }
    assertThat(
            PartitionSelection.maxPt(
                storage(), ((Relation.Table) Jobs.relation(storage(), "p")).info()))
        .contains("b");
    assertOnlyStorageWasRead();
  }
}
