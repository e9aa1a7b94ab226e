package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.upsert.SharedUpserts;
import io.maxcompute.connector.common.write.upsert.UpsertCommitter;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * What must hold of any MaxCompute, through its public requests alone. {@code it/contract} runs it.
 */
class ServiceContractTest {
  private static Report report;
  private static Sandbox sandbox;

  @BeforeAll
  static void openSandbox() {
    sandbox = new Sandbox();
    report = new Report(sandbox.isEmulator() ? "the emulator" : "a project");
  }

  @AfterAll
  static void removeTables() throws IOException {
    try {
      Files.write(Path.of("target", "contract-report.txt"), report.lines());
    } finally {
      sandbox.close();
    }
  }

  @TestFactory
  Stream<DynamicTest> contract() {
    report.section("The connector's contract");
    return Stream.of(
        required("Every type comes back unchanged as Arrow", () -> roundTrip(false, "auto")),
        required("Every type comes back unchanged as records", () -> roundTrip(true, "auto")),
        required(
            "Every type comes back unchanged from a staged write", () -> roundTrip(true, "staged")),
        required("Every compression works in both directions", this::everyCompression),
        required(
            "A dynamic overwrite replaces only the partitions with rows", this::dynamicOverwrite),
        required("An overwrite without rows empties its target", this::emptyOverwrite),
        required("A query's result is read past 10,000 rows", this::longResult),
        required("Upserts and deletes reach their keys", this::upserts),
        required("A MERGE publishes staged changes, in place and under a new key", this::merges),
        required("A MERGE moves a row to the partition of its new time", this::mergesByTime),
        required("Two writers can fill one upsert session", this::sharedUpsert));
  }

  @TestFactory
  Stream<DynamicTest> assumptions() {
    report.section("Undocumented behaviour that a guarantee rests on");
    Probes probes = new Probes(sandbox);
    Optional<List<List<Object>>> original = Optional.of(Jobs.ids(1, 3));
    return Stream.of(
        required("An empty block blanks a filled one", probes::emptyBlockBlanksAFilledOne),
        required(
            "A broken upload leaves the earlier block", probes::brokenUploadLeavesTheEarlierBlock),
        required(
            "Two uploads of one block id can be told apart",
            probes::uploadsOfOneBlockCanBeToldApart),
        required(
            "A second commit adds nothing; the session stays listed",
            probes::secondCommitAddsNothingAndTheSessionStaysListed),
        required(
            "A download keeps its rows across an append",
            () -> probes.readAcross(WriteMode.APPEND).equals(original)),
        required(
            "A download keeps its rows across an overwrite, or fails",
            () -> probes.readAcross(WriteMode.OVERWRITE).map(Jobs.ids(1, 3)::equals).orElse(true)),
        required(
            "Old DATETIME values are the same in both formats",
            probes::oldDatetimesAreTheSameInBothFormats));
  }

  @TestFactory
  Stream<DynamicTest> sqlJobs() {
    report.section("SQL jobs");
    SqlProbes probes = new SqlProbes(sandbox);
    return Stream.of(
        required("A job is listed by name within 30 seconds", probes::aJobIsListedByNameSoon),
        required("A Guid is remembered for 35 seconds", probes::aRepeatedSubmissionStartsNothing),
        required("A compiler error has its documented number", probes::aCompilerErrorIsRecognised),
        required("A job can choose its syntax for names", probes::aJobChoosesItsNameSyntax),
        required(
            "TIMESTAMP AS OF follows odps.sql.timezone", probes::asOfFollowsTheTimeZoneSetting),
        required("DATETIME records agree with SQL", () -> probes.datetimesAgreeWithSql("record")),
        required("DATETIME in Arrow agrees with SQL", () -> probes.datetimesAgreeWithSql("arrow")));
  }

  @TestFactory
  Stream<DynamicTest> streamUpload() {
    report.section("Stream upload");
    StreamProbes probes = new StreamProbes(sandbox);
    return Stream.of(
        required(
            "A stream upload's rows are stored when its request returns",
            probes::rowsAreStoredWhenTheirRequestReturns),
        required(
            "A column added during a stream upload is NULL",
            probes::aColumnAddedDuringAStreamIsNull));
  }

  @TestFactory
  Stream<DynamicTest> tables() {
    report.section("Tables");
    TableProbes probes = new TableProbes(sandbox);
    return Stream.of(
        required(
            "A clustered table is overwritten through SQL",
            () -> probes.anOverwriteReplacesTheRows(TableProbes.CLUSTERED)),
        required(
            "A transactional table is overwritten through SQL",
            () -> probes.anOverwriteReplacesTheRows(TableProbes.TRANSACTIONAL)),
        required(
            "A transactional table is read as it stands after UPDATE and DELETE",
            () ->
                probes.aTransactionalTableIsReadAsItStandsAfter(
                    "UPDATE %s SET v = 'v2' WHERE id = 2", "DELETE FROM %s WHERE id = 3")),
        required(
            "The connector derives generated partitions as SQL does",
            probes::generatedPartitionsAreTheOnesThatSqlDerives),
        required(
            "An overwrite of generated partitions keeps those without new rows",
            probes::anOverwriteOfGeneratedPartitionsKeepsTheOthers),
        required(
            "A scale of 30, JSON 20 levels deep, and the longest name and comment are kept",
            probes::valuesAndNamesAtTheirLimitsAreKept),
        required("A column added during a write is NULL", probes::aColumnAddedDuringAWriteIsNull),
        required("A listing tells a view from a table", probes::aListingTellsAViewFromATable),
        required(
            "An empty partition is listed without bytes",
            probes::anEmptyPartitionIsListedWithoutBytes),
        required(
            "An upload, an INSERT and a TRUNCATE move their partition's change time",
            probes::everyChangeMovesItsPartitionsChangeTime));
  }

  @TestFactory
  Stream<DynamicTest> storageApi() {
    String quota =
        System.getProperty("contract.quota", sandbox.isEmulator() ? "pay-as-you-go" : "");
    if (quota.isEmpty()) {
      return Stream.empty();
    }
    report.section("The Storage API");
    StorageProbes probes = new StorageProbes(sandbox, quota);
    open("A filter skips rows in the Storage API", probes::aFilterSkipsRows);
    open("A Storage API split keeps its order", probes::aSplitKeepsItsOrder);
    open("The Storage API splits a Delta table by size", () -> probes.aDeltaTableIsSplit(false));
    open("The Storage API splits a Delta table by rows", () -> probes.aDeltaTableIsSplit(true));
    open("The Storage API reads a view", probes::opensAView);
    open("The Storage API reads a JSON column", probes::opensAJsonColumn);
    open("The Storage API takes an unknown quota", probes::takesAnUnknownQuota);
    return Stream.of(
        required("A Storage API stream ends with its marker", probes::streamsEndWithTheirMarker),
        required("The Storage API's values equal Tunnel's", probes::everyTypeEqualsTunnels),
        required("The Storage API rounds down to microseconds", probes::microsecondsAreRoundedDown),
        required(
            "The Storage API reads a Delta table as a SELECT does",
            probes::aDeltaTableEqualsItsSelect),
        required("A safe filter loses no row in the Storage API", probes::safeFiltersLoseNoRow),
        required(
            "A Storage API session keeps its rows across an overwrite, or fails",
            probes::aSessionKeepsItsRowsAcrossAnOverwriteOrFails));
  }

  @Test
  void openQuestionsAreReportedEitherWay() {
    report.section("Undocumented behaviour that the connector works without");
    Probes probes = new Probes(sandbox);
    List<Boolean> answers =
        List.of(
            open(
                "Sessions carry the date-transform header",
                new SqlProbes(sandbox)::sessionsCarryTheDateTransformHeader),
            open(
                "A clustered table takes INSERT INTO",
                new TableProbes(sandbox)::aClusteredTableTakesAnAppend),
            open(
                "A Tunnel overwrite replaces a transactional table's rows",
                probes::tunnelOverwritesATransactionalTable),
            open("A block's version is echoed", probes::blockVersionIsEchoed),
            open(
                "An overwrite with no block at all empties its target",
                probes::overwriteWithoutABlockEmpties),
            open(
                "Arrow columns come in table order whatever is asked",
                probes::arrowColumnsComeInTableOrder),
            open(
                "Arrow carries nested columns of an ordinary table",
                probes::arrowCarriesNestedColumns),
            open("Tunnel downloads a Delta table", () -> probes.tunnelDownloads(Probes.DELTA)),
            open(
                "Tunnel downloads a transactional table",
                () -> probes.tunnelDownloads(TableProbes.TRANSACTIONAL)),
            open(
                "Tunnel uploads to a transactional table",
                () -> probes.tunnelUploads(TableProbes.TRANSACTIONAL)),
            open(
                "Tunnel uploads to a clustered table",
                () -> probes.tunnelUploads(TableProbes.CLUSTERED)),
            open(
                "A committed upsert session is still known",
                probes::aCommittedUpsertCanBeCommittedAgain));
    assertThat(answers).as("no question could be put; see the report").contains(true);
  }

  private static DynamicTest required(String claim, Callable<Boolean> probe) {
    return DynamicTest.dynamicTest(
        claim, () -> assertThat(report.check(claim, true, probe)).as(claim).isTrue());
  }

  private static boolean open(String claim, Callable<Boolean> probe) {
    return report.check(claim, false, probe);
  }

  private boolean roundTrip(boolean timestamps, String sinkMode) {
    String columns =
        "a TINYINT, b SMALLINT, c INT, d BIGINT, e FLOAT, f DOUBLE, g BOOLEAN, h DECIMAL(38,18), i STRING,"
            + " j VARCHAR(2), k CHAR(2), l DATE, m DATETIME, n MAP<STRING,ARRAY<INT>>, o STRUCT<x:STRING>, p JSON";
    List<Object> values =
        new ArrayList<>(
            row(
                Byte.MIN_VALUE,
                Short.MAX_VALUE,
                Integer.MIN_VALUE,
                Long.MAX_VALUE,
                Float.MIN_VALUE,
                -Double.MAX_VALUE,
                true,
                new BigDecimal("-99999999999999999999.999999999999999999"),
                "東\n",
                "東京",
                "ab",
                LocalDate.of(1, 1, 1),
                Instant.parse("1969-12-31T23:59:59.999Z"),
                Map.of("k", row(1, null)),
                row((Object) null),
                "{\"a\":\"b\"}"));
    if (timestamps) {
      columns += ", q TIMESTAMP, r TIMESTAMP_NTZ";
      values.addAll(
          List.of(
              Instant.parse("9999-12-31T00:00:00.000000001Z"), LocalDateTime.of(1, 1, 1, 0, 0)));
    }
    TableId table = sandbox.table("(" + columns + ")");
    List<List<Object>> rows = List.of(values, Collections.nCopies(values.size(), null));
    Jobs.write(
        sandbox.connect("sink.mode", sinkMode), table.toString(), WriteMode.APPEND, List.of(rows));
    return sandbox.holdsExactly(table, rows);
  }

  private boolean everyCompression() {
    TableId table = sandbox.table(Probes.PLAIN);
    for (String format : List.of("arrow", "record")) {
      for (Compression compression : Compression.values()) {
        MaxCompute service =
            sandbox.connect("tunnel.format", format, "tunnel.compression", compression.name());
        List<List<Object>> rows = Jobs.ids(compression.ordinal(), 20_000);
        Jobs.write(service, table.toString(), WriteMode.OVERWRITE, List.of(rows));
        if (!Jobs.read(service, table.toString()).equals(rows)) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean dynamicOverwrite() {
    TableId table = sandbox.table(Probes.PLAIN + " PARTITIONED BY (ds STRING)");
    List<Object> kept = row(1L, "x", "a b:_$#.!@-");
    Jobs.write(
        sandbox.connect(),
        table.toString(),
        WriteMode.APPEND,
        List.of(List.of(kept, row(2L, "x", "b"))));
    Jobs.write(
        sandbox.connect(),
        table.toString(),
        WriteMode.OVERWRITE_DYNAMIC,
        List.of(List.of(row(3L, "x", "b"))));
    return sandbox.holdsExactly(table, List.of(kept, row(3L, "x", "b")));
  }

  private boolean emptyOverwrite() {
    TableId table = sandbox.table(Probes.PLAIN);
    Jobs.write(sandbox.connect(), table.toString(), WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    Jobs.write(sandbox.connect(), table.toString(), WriteMode.OVERWRITE, List.of(List.of()));
    return sandbox.holdsExactly(table, List.of());
  }

  private boolean longResult() {
    TableId table = sandbox.table(Probes.PLAIN);
    Jobs.write(sandbox.connect(), table.toString(), WriteMode.APPEND, List.of(Jobs.ids(1, 10_001)));
    MaxCompute service = sandbox.connect("query", "SELECT id FROM " + table.name());
    return Jobs.read(service, Relation.resolve(service)).size() == 10_001;
  }

  private boolean merges() {
    MaxCompute service = sandbox.connect();
    TableId table = sandbox.table(Probes.DELTA);
    Jobs.upsert(service, table.toString(), Jobs.ids(1, 3));
    WriteSpec append = Jobs.spec(service, table.toString(), WriteMode.APPEND);
    RowChange change = RowChange.of(append.table(), List.of("id"), true);
    BatchWrite write = new BatchWrite(service, append.changing(change));
    for (long round = 0; round < 2; round++) {
      WriteHandle handle = write.begin(1);
      try (TaskWriter writer = write.openTask(handle, 0, 0, Jobs.SPOOL)) {
        writer.beginDelete(List.of()).column(change.oldKeyPositions()[0]).writeLong(2 + round);
        writer.endRow();
        BatchBuilder updated = writer.beginUpdate(List.of(), List.of());
        updated.column(change.oldKeyPositions()[0]).writeLong(1);
        updated.column(0).writeLong(round == 0 ? 1 : 3);
        writer.endRow();
        Jobs.put(writer, append, Jobs.ids(4 + round, 4 + round));
        write.commit(handle, List.of(writer.finish()));
      }
    }
    return sandbox.holdsExactly(
        table, List.of(List.of(3L, "v1"), List.of(4L, "v4"), List.of(5L, "v5")));
  }

  private boolean mergesByTime() {
    MaxCompute service = sandbox.connect();
    TableId table =
        sandbox.table(
            "(id BIGINT NOT NULL, d DATE, PRIMARY KEY (id)) AUTO PARTITIONED BY (trunc_time(d, 'year') AS ds) TBLPROPERTIES ('transactional'='true')",
            new Column("d", McType.DATE));
    LocalDate day = LocalDate.of(2026, 1, 1);
    Jobs.upsert(
        service, table.toString(), List.of(List.of(1L, day, "2026"), List.of(2L, day, "2026")));
    WriteSpec append = Jobs.spec(service, table.toString(), WriteMode.APPEND);
    RowChange change = RowChange.of(append.table(), List.of("d"), false);
    BatchWrite write = new BatchWrite(service, append.changing(change));
    WriteHandle handle = write.begin(1);
    try (TaskWriter writer = write.openTask(handle, 0, 0, Jobs.SPOOL)) {
      for (long id = 1; id <= 2; id++) {
        BatchBuilder updated = writer.beginUpdate(List.of("2026"), List.of("2026"));
        updated.column(change.oldKeyPositions()[0]).writeLong(id);
        updated.column(0).writeLong(id);
        updated.column(1).writeObject(day.plusMonths(6 * id));
        writer.endRow();
      }
      write.commit(handle, List.of(writer.finish()));
    }
    return sandbox.holdsExactly(
        table,
        List.of(List.of(1L, day.plusMonths(6), "2026"), List.of(2L, day.plusMonths(12), "2027")));
  }

  private boolean sharedUpsert() {
    TableId table = sandbox.table(Probes.DELTA);
    WriteSpec spec = Jobs.spec(sandbox.connect(), table.toString(), WriteMode.APPEND);
    BatchWrite write = new BatchWrite(sandbox.connect(), spec);
    WriteHandle handle = write.begin(2);
    try (SharedUpserts shared = new SharedUpserts(sandbox.connect(), spec)) {
      write.commit(
          handle,
          Threads.callEach(
              List.of(0, 1),
              task -> {
                try (TaskWriter writer = write.openTask(handle, task, 0, Jobs.SPOOL)) {
                  Jobs.put(writer, spec, Jobs.ids(1 + 30L * task, 30 + 30L * task));
                  return writer.finishInto(
                      partitions -> shared.claim(new SharedUpserts.Claim(task, 0, partitions)));
                }
              }));
    }
    return sandbox.holdsExactly(table, Jobs.ids(1, 60));
  }

  private boolean upserts() {
    MaxCompute service = sandbox.connect();
    TableId table = sandbox.table(Probes.DELTA);
    // Rows that SQL put into their buckets show whether ours go to the same ones.
    Jobs.write(service, table.toString(), WriteMode.OVERWRITE, List.of(Jobs.ids(1, 50)));
    UpsertSpec spec = UpsertSpec.of(Jobs.spec(service, table.toString(), WriteMode.APPEND));
    try (UpsertWriter writer = new UpsertWriter(service, spec, Jobs.SPOOL);
        UpsertCommitter committer = new UpsertCommitter(service)) {
      Jobs.put(writer, spec.write(), Jobs.ids(2, 60));
      writer.beginRow(List.of()).column(0).writeLong(1);
      writer.endDelete();
      committer.commit(spec, writer.flush());
    }
    return sandbox.holdsExactly(table, Jobs.ids(2, 60));
  }
}
