package io.maxcompute.connector.common.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.http.CapturedLog;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans of more partitions than one window of the service has sessions for. */
class ManyPartitionsTest extends OnEmulator {
  private static final int PARTITIONS = 250;

  private final List<List<Object>> stored = new ArrayList<>();
  private MaxCompute service;
  private Relation table;
  private ScanPlanner planner;

  @BeforeEach
  void fillOneRowInEachPartition() {
    for (long id = 0; id < PARTITIONS; id++) {
      EMULATOR.insert("p", "ds=" + ds(id), Jobs.ids(id, id));
      stored.add(List.of(id, "v" + id, ds(id)));
    }
    EMULATOR.limits().throttlingMovesClock(true);
  }

  private static String ds(long id) {
    return "d" + (1000 + id);
  }

  private List<PartitionSpec> prepare(String name, ScanKind kind, String... options) {
    service = connect(options);
    table = Jobs.relation(service, name);
    planner = new ScanPlanner(service, table, Projection.all(table), kind);
    return table.partitions(service, PartitionSpec.NONE);
  }

  private List<ReadSplit> plan(ScanKind kind, String... options) {
    List<PartitionSpec> partitions = prepare("p", kind, options);
    return planner.plan(partitions, ScanPlanner.NO_LIMIT, 2);
  }

  private List<List<Object>> read(List<ReadSplit> splits) {
    return Jobs.read(service, Projection.all(table), splits);
  }

  private static List<String> opened() {
    return EMULATOR.requests(Operation.CREATE_DOWNLOAD).stream()
        .filter(request -> request.status() == 200 && !request.table().isEmpty())
        .map(Request::partition)
        .toList();
  }

  @Test
  void aSmallBatchScanTakesSqlForItsOwnPartitionsAndSaysSo() {
    List<PartitionSpec> partitions = prepare("p", ScanKind.BATCH).subList(10, 220);
    long bytes =
        service.partitions().sizes(((Relation.Table) table).info(), partitions).values().stream()
            .mapToLong(StoredSize::bytes)
            .sum();

    String explained = planner.explain(partitions, ScanPlanner.NO_LIMIT);
    assertThat(explained)
        .contains(
            "SQL", String.format(Locale.ROOT, "%,d stored bytes", bytes), "scan.max-billed-size=0");
    assertThat(EMULATOR.sqlRuns()).isEmpty();
    try (CapturedLog log = new CapturedLog()) {
      assertThat(read(planner.plan(partitions, ScanPlanner.NO_LIMIT, 2)))
          .containsExactlyInAnyOrderElementsOf(stored.subList(10, 220));
      assertThat(log.text()).contains(explained);
    }

    assertThat(opened()).isEmpty();
    assertThat(EMULATOR.sqlRuns())
        .singleElement()
        .satisfies(run -> assertThat(run.settings()).doesNotContainKey("odps.sql.allow.fullscan"));
  }

  @ParameterizedTest
  @CsvSource({"BATCH, scan.mode, tunnel", "BY_PARTITION, scan.mode, auto"})
  void otherScansRunNoSqlAndOpenEachSessionOnce(ScanKind kind, String key, String value) {
    List<ReadSplit> splits = plan(kind, key, value);

    assertThat(opened()).hasSize(kind == ScanKind.BY_PARTITION ? PARTITIONS : 1);
    assertThat(read(splits.stream().map(split -> ReadSplit.fromBytes(split.toBytes())).toList()))
        .isEqualTo(stored);
    assertThat(opened()).hasSize(PARTITIONS).doesNotHaveDuplicates();
    assertThat(EMULATOR.sqlRuns()).isEmpty();
    assertThat(service.stats().throttledMillis()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"BATCH, 0", "BATCH, 100", "BATCH_UNDER_LIMIT, 1GB"})
  void aScanThatMayNotTakeTheShortCutOpensOnlyItsFirstSession(ScanKind kind, String mostBilled) {
    assertThat(plan(kind, "scan.max-billed-size", mostBilled)).hasSize(PARTITIONS);
    assertThat(opened()).hasSize(1);
    assertThat(EMULATOR.sqlRuns()).isEmpty();
  }

  @Test
  void twoHundredPartitionsOrALimitStayOnTunnel() {
    List<PartitionSpec> partitions = prepare("p", ScanKind.BATCH);

    assertThat(planner.transport(partitions.subList(0, 200), ScanPlanner.NO_LIMIT))
        .isEqualTo(Transport.TUNNEL);
    assertThat(planner.transport(partitions.subList(0, 201), ScanPlanner.NO_LIMIT))
        .isEqualTo(Transport.SQL);
    assertThat(read(planner.plan(partitions, 3, 2))).isEqualTo(stored.subList(0, 3));
    assertThat(opened()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShortCutThatIsProtectedOrDeniedGoesBackToTunnel(boolean isProtected) {
    if (isProtected) {
      EMULATOR.protect(Emulator.PROJECT);
    } else {
      on(Operation.SUBMIT_SQL).inject(Fault.error(403, "AccessDenied"));
    }

    assertThat(read(plan(ScanKind.BATCH))).isEqualTo(stored);
    assertThat(EMULATOR.requests(Operation.SUBMIT_SQL)).hasSize(1);
  }

  @Test
  void textInAnIntegerKeyRulesOutTheShortCutAndTheWalk() {
    Column key = new Column("hh", McType.parse("BIGINT"));
    EMULATOR.sql("CREATE TABLE n (id BIGINT) PARTITIONED BY (hh BIGINT)");
    List<PartitionSpec> partitions =
        new ArrayList<>(
            IntStream.range(0, 201).mapToObj(i -> PartitionSpec.parse("hh=" + i)).toList());
    EMULATOR.addPartitions("n", partitions.stream().map(PartitionSpec::toString).toList());
    prepare("n", ScanKind.BATCH);
    assertThat(planner.transport(partitions, ScanPlanner.NO_LIMIT)).isEqualTo(Transport.SQL);
    assertThat(new KeyBound(key, true).isDecidedBy(partitions)).isTrue();

    partitions.add(PartitionSpec.parse("hh=old"));

    assertThat(planner.transport(partitions, ScanPlanner.NO_LIMIT)).isEqualTo(Transport.TUNNEL);
    assertThat(new KeyBound(key, true).isDecidedBy(partitions)).isFalse();
  }

  @Test
  void aTaskThatStopsEarlyOpensFewSessions() {
    List<ReadSplit> planned = plan(ScanKind.BATCH_UNDER_LIMIT);
    try (OpeningSplits splits = new OpeningSplits(service, Projection.all(table), planned)) {
      for (int i = 0; i < 10; i++) {
        assertThat(splits.next().partition().value("ds")).isEqualTo(ds(i));
      }
    }

    assertThat(opened()).hasSizeBetween(10, 12);
  }

  @Test
  void theRangesOfALargePartitionShareOneSession() {
    EMULATOR.generate("p", "ds=large", 10_000_000, id -> Emulator.row(id, "v"));

    List<ReadSplit> large =
        plan(ScanKind.BATCH, "scan.mode", "tunnel", "scan.split-size", "32MB").stream()
            .filter(split -> split.partition().value("ds").equals("large"))
            .toList();

    assertThat(large).hasSizeGreaterThan(1).allMatch(ReadSplit::isOpen);
    assertThat(ReadSplit.countRows(large)).isEqualTo(10_000_000);
    assertThat(opened()).containsExactlyInAnyOrder("ds=" + ds(0), "ds=large");
  }

  @Test
  void aPartitionDroppedOrAColumnChangedBeforeItsSessionFailsTheRead() {
    List<ReadSplit> splits = plan(ScanKind.BATCH, "scan.mode", "tunnel");

    EMULATOR.sql("ALTER TABLE p DROP PARTITION (ds='" + ds(2) + "')");
    assertThatThrownBy(() -> read(splits)).hasMessageContainingAll("NoSuchPartition", ds(2));

    EMULATOR.sql("DROP TABLE p; CREATE TABLE p (id STRING, v STRING) PARTITIONED BY (ds STRING)");
    EMULATOR.addPartitions("p", List.of("ds=" + ds(1)));
    assertThatThrownBy(() -> read(splits.subList(1, 2))).hasMessageContainingAll("id", "BIGINT");
  }

  @Test
  void minAndMaxStopAtTheFirstPartitionWithRows() {
    EMULATOR.addPartitions("p", List.of("ds=a", "ds=y", "ds=z"));
    List<PartitionSpec> partitions = prepare("p", ScanKind.BATCH);
    Column key = table.partitionColumns().get(0);

    List<ReadSplit> splits =
        planner.planBounds(partitions, List.of(new KeyBound(key, false), new KeyBound(key, true)));

    assertThat(read(splits)).containsExactly(stored.get(0), stored.get(PARTITIONS - 1));
    assertThat(opened())
        .containsExactly("ds=a", "ds=" + ds(0), "ds=z", "ds=y", "ds=" + ds(PARTITIONS - 1));
  }

  @Test
  void theModeSqlReadsAnyTableThatWayAndTunnelRefusesWhatIsBilled() {
    EMULATOR.sql("CREATE VIEW w AS SELECT id FROM t");
    List<PartitionSpec> partitions = prepare("p", ScanKind.BY_PARTITION, "scan.mode", "sql");
    assertThat(read(planner.plan(partitions.subList(3, 4), ScanPlanner.NO_LIMIT, 1)))
        .containsExactly(stored.get(3));
    assertThat(opened()).isEmpty();

    assertThatThrownBy(() -> prepare("w", ScanKind.BATCH, "scan.mode", "tunnel"))
        .hasMessageContainingAll("demo.w", "scan.mode=tunnel", "billed");
    assertThatThrownBy(() -> Relation.resolve(connect("query", "SELECT 1", "scan.mode", "tunnel")))
        .hasMessageContaining("scan.mode=tunnel");
    assertThat(EMULATOR.sqlRuns()).hasSize(1);
  }
}
