package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespace;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.service.Tables;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Consumer;

/** Questions about the kinds of table, their limits, and what the service says about them. */
final class TableProbes {
  static final String TRANSACTIONAL = Probes.PLAIN + " TBLPROPERTIES ('transactional'='true')";
  static final String CLUSTERED = Probes.PLAIN + " CLUSTERED BY (id) INTO 2 BUCKETS";

  private static final List<PartitionSpec> ONE_PARTITION = List.of(PartitionSpec.parse("ds=a"));
  private static final Instant LATE_IN_THE_YEAR = Instant.parse("2025-12-31T23:30:00Z");

  private final Sandbox sandbox;
  private final MaxCompute service;

  TableProbes(Sandbox sandbox) {
    this.sandbox = sandbox;
    service = sandbox.connect();
  }

  boolean anOverwriteReplacesTheRows(String definition) {
    TableId table = sandbox.table(definition);
    write(service, table, WriteMode.OVERWRITE, Jobs.ids(1, 3));
    write(service, table, WriteMode.OVERWRITE, Jobs.ids(4, 5));
    return sandbox.holdsExactly(table, Jobs.ids(4, 5));
  }

  boolean aClusteredTableTakesAnAppend() {
    TableId table = sandbox.table(CLUSTERED);
    sandbox.run(table, "INSERT INTO %s VALUES (1, 'v1')");
    return sandbox.holdsExactly(table, Jobs.ids(1, 1));
  }

  /** The read may go through Tunnel or fall back to SQL. Either must see the changes. */
  boolean aTransactionalTableIsReadAsItStandsAfter(String... changes) {
    TableId table = sandbox.table(TRANSACTIONAL);
    sandbox.run(table, "INSERT INTO %s VALUES (1, 'v1'), (2, 'old'), (3, 'v3')");
    for (String change : changes) {
      sandbox.run(table, change);
    }
    return sandbox.holdsExactly(table, Jobs.ids(1, 2));
  }

  boolean generatedPartitionsAreTheOnesThatSqlDerives() {
    Instant early = Instant.parse("1950-06-01T00:00:00Z");
    return derivesAlike("DATETIME", "hour", LATE_IN_THE_YEAR, early)
        && derivesAlike("TIMESTAMP", "day", LATE_IN_THE_YEAR, early)
        && derivesAlike(
            "TIMESTAMP_NTZ",
            "month",
            LocalDateTime.of(2025, 12, 31, 23, 30),
            LocalDateTime.of(1950, 6, 1, 0, 0))
        && derivesAlike("DATE", "year", LocalDate.of(2026, 1, 1), LocalDate.of(1950, 6, 1));
  }

  boolean anOverwriteOfGeneratedPartitionsKeepsTheOthers() {
    TableId table = generated("DATETIME", "year");
    Instant other = Instant.EPOCH;
    write(
        service,
        table,
        WriteMode.APPEND,
        List.of(row(1L, other, null), row(2L, LATE_IN_THE_YEAR, null)));
    write(service, table, WriteMode.OVERWRITE_DYNAMIC, List.of(row(3L, LATE_IN_THE_YEAR, null)));
    return sandbox.holdsExactly(
        table, List.of(row(1L, other, "1970"), row(3L, LATE_IN_THE_YEAR, "2025")));
  }

  boolean valuesAndNamesAtTheirLimitsAreKept() {
    String name = "名".repeat(42) + "ab";
    TableId table =
        sandbox.table(
            "(`%s` DECIMAL(38,30) COMMENT '%s', doc JSON)".formatted(name, "c".repeat(1024)),
            new Column(name, McType.decimal(38, 30)));
    List<List<Object>> rows =
        List.of(row(new BigDecimal("0." + "123".repeat(10)), "[".repeat(20) + "]".repeat(20)));
    write(sandbox.connect("sink.mode", "staged"), table, WriteMode.APPEND, rows);
    return sandbox.holdsExactly(table, rows);
  }

  boolean aColumnAddedDuringAWriteIsNull() {
    TableId table = sandbox.table(Probes.PLAIN);
    write(service, table, WriteMode.APPEND, Jobs.ids(1, 1));
    MaxCompute staged = sandbox.connect("sink.mode", "staged");
    WriteSpec spec = Jobs.spec(staged, table.toString(), WriteMode.APPEND);
    BatchWrite write = new BatchWrite(staged, spec);
    WriteHandle handle = write.begin(1);
    TaskResult result = Jobs.attempt(staged, spec, handle, 0, 0, Jobs.ids(2, 2));
    service.ddl().addMissingColumns(table, List.of(new Column("added", McType.INT)));
    write.commit(handle, List.of(result));
    return sandbox.holdsExactly(table, List.of(row(1L, "v1", null), row(2L, "v2", null)));
  }

  boolean aListingTellsAViewFromATable() {
    TableId table = sandbox.table(Probes.PLAIN);
    TableId view = sandbox.view(table);
    return service
        .tables()
        .list(new Namespace(table.project(), table.schema()))
        .containsAll(
            List.of(new Tables.Entry(table.name(), false), new Tables.Entry(view.name(), true)));
  }

  boolean anEmptyPartitionIsListedWithoutBytes() {
    return listed(partitioned()).size().map(size -> size.bytes() <= 0).orElse(true);
  }

  boolean everyChangeMovesItsPartitionsChangeTime() throws InterruptedException {
    TableId table = partitioned();
    MaxCompute tunnel = sandbox.connect("partition", "ds=a");
    List<Consumer<TableId>> changes =
        List.of(
            id -> write(tunnel, id, WriteMode.APPEND, Jobs.ids(1, 1)),
            id -> sandbox.run(id, "INSERT INTO %s PARTITION (ds='a') VALUES (2, 'v2')"),
            id -> service.ddl().truncatePartitions(id, ONE_PARTITION));
    for (Consumer<TableId> change : changes) {
      long before = listed(table).modifiedSecond();
      // The time is in whole seconds.
      sandbox.pass(Duration.ofMillis(1100));
      change.accept(table);
      if (listed(table).modifiedSecond() <= before) {
        return false;
      }
    }
    return true;
  }

  /**
   * The staged write lets SQL derive the key, in a zone where the late time is in the next year.
   */
  private boolean derivesAlike(String type, String unit, Object late, Object early) {
    TableId table = generated(type, unit);
    TimePartitioning ours = TimePartitioning.of(service.tables().describe(table)).orElseThrow();
    write(
        sandbox.connect("sink.mode", "staged", "sql.odps.sql.timezone", "Asia/Shanghai"),
        table,
        WriteMode.APPEND,
        List.of(row(1L, late, null), row(2L, early, null), row(3L, null, null)));
    return sandbox.holdsExactly(
        table,
        List.of(
            row(1L, late, ours.valueOf(late)),
            row(2L, early, ours.valueOf(early)),
            row(3L, null, ours.valueOf(null))));
  }

  private TableId generated(String type, String unit) {
    return sandbox.table(
        "(id BIGINT, moment %s) AUTO PARTITIONED BY (trunc_time(moment, '%s') AS ds)"
            .formatted(type, unit));
  }

  private TableId partitioned() {
    TableId table = sandbox.table(Probes.PLAIN + " PARTITIONED BY (ds STRING)");
    service.ddl().addPartitions(table, ONE_PARTITION);
    return table;
  }

  private Partitions.Entry listed(TableId id) {
    TableInfo table = service.tables().describe(id);
    return service.partitions().entries(table, PartitionSpec.NONE).get(0);
  }

  private static void write(
      MaxCompute through, TableId table, WriteMode mode, List<List<Object>> rows) {
    Jobs.write(through, table.toString(), mode, List.of(rows));
  }
}
