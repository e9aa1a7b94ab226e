package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.upsert.UpsertCommitter;
import io.maxcompute.connector.common.upsert.UpsertSpec;
import io.maxcompute.connector.common.upsert.UpsertWriter;
import io.maxcompute.connector.common.wire.Compression;
import io.maxcompute.connector.common.write.WriteMode;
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
  private static final List<String> REPORT = new ArrayList<>();
  private static Sandbox sandbox;

  @BeforeAll
  static void openSandbox() {
    sandbox = new Sandbox();
    REPORT.add("Against " + sandbox.description());
  }

  @AfterAll
  static void removeTables() throws IOException {
    try {
      Files.write(Path.of("target", "contract-report.txt"), REPORT);
    } finally {
      sandbox.close();
    }
  }

  @TestFactory
  Stream<DynamicTest> contract() {
    REPORT.add("\nThe connector's contract:");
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
        required("Upserts and deletes reach their keys", this::upserts));
  }

  @TestFactory
  Stream<DynamicTest> assumptions() {
    REPORT.add("\nUndocumented behaviour that a guarantee rests on:");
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
            probes::oldDatetimesAreTheSameInBothFormats),
        required("A job is listed by name within 30 seconds", probes::aJobIsListedByNameSoon),
        required(
            "An upload moves its partition's change time",
            probes::anUploadMovesItsPartitionsChangeTime));
  }

  @Test
  void openQuestionsAreReportedEitherWay() {
    REPORT.add("\nUndocumented behaviour that the connector works without:");
    Probes probes = new Probes(sandbox);
    String transactional = Probes.PLAIN + " TBLPROPERTIES ('transactional'='true')";
    List<Boolean> answers =
        List.of(
            report("A block's version is echoed", probes::blockVersionIsEchoed),
            report(
                "An overwrite with no block at all empties its target",
                probes::overwriteWithoutABlockEmpties),
            report(
                "Arrow columns come in table order whatever is asked",
                probes::arrowColumnsComeInTableOrder),
            report(
                "Arrow carries nested columns of an ordinary table",
                probes::arrowCarriesNestedColumns),
            report("Tunnel downloads a Delta table", () -> probes.tunnelDownloads(Probes.DELTA)),
            report(
                "Tunnel downloads a transactional table",
                () -> probes.tunnelDownloads(transactional)),
            report(
                "Tunnel uploads to a transactional table",
                () -> probes.tunnelUploads(transactional)),
            report(
                "Tunnel uploads to a clustered table",
                () -> probes.tunnelUploads(Probes.PLAIN + " CLUSTERED BY (id) INTO 2 BUCKETS")),
            report(
                "A committed upsert session is still known",
                probes::aCommittedUpsertCanBeCommittedAgain));
    assertThat(answers).as("no question could be put; see the report").contains(true);
  }

  private static DynamicTest required(String claim, Callable<Boolean> check) {
    return DynamicTest.dynamicTest(
        claim,
        () -> assertThat(report(claim, check)).as(() -> REPORT.get(REPORT.size() - 1)).isTrue());
  }

  private static boolean report(String claim, Callable<Boolean> check) {
    try {
      boolean holds = check.call();
      REPORT.add((holds ? "  holds   " : "  no      ") + claim);
      return holds;
    } catch (Exception e) {
      REPORT.add("  no      " + claim + "\n            " + e.getMessage());
      return false;
    }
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
    String table = sandbox.table("(" + columns + ")").toString();
    List<List<Object>> rows = List.of(values, Collections.nCopies(values.size(), null));
    Jobs.write(sandbox.connect("sink.mode", sinkMode), table, WriteMode.APPEND, List.of(rows));
    return holdsExactly(table, rows);
  }

  private boolean everyCompression() {
    String table = sandbox.table(Probes.PLAIN).toString();
    for (String format : List.of("arrow", "record")) {
      for (Compression compression : Compression.values()) {
        MaxCompute service =
            sandbox.connect("tunnel.format", format, "tunnel.compression", compression.name());
        List<List<Object>> rows = Jobs.ids(compression.ordinal(), 20_000);
        Jobs.write(service, table, WriteMode.OVERWRITE, List.of(rows));
        if (!Jobs.read(service, table).equals(rows)) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean dynamicOverwrite() {
    String table = sandbox.table(Probes.PLAIN + " PARTITIONED BY (ds STRING)").toString();
    List<Object> kept = row(1L, "x", "a b:_$#.!@-");
    Jobs.write(
        sandbox.connect(), table, WriteMode.APPEND, List.of(List.of(kept, row(2L, "x", "b"))));
    Jobs.write(
        sandbox.connect(), table, WriteMode.OVERWRITE_DYNAMIC, List.of(List.of(row(3L, "x", "b"))));
    return holdsExactly(table, List.of(kept, row(3L, "x", "b")));
  }

  private boolean emptyOverwrite() {
    String table = sandbox.table(Probes.PLAIN).toString();
    Jobs.write(sandbox.connect(), table, WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    Jobs.write(sandbox.connect(), table, WriteMode.OVERWRITE, List.of(List.of()));
    return holdsExactly(table, List.of());
  }

  private boolean longResult() {
    TableId table = sandbox.table(Probes.PLAIN);
    Jobs.write(sandbox.connect(), table.toString(), WriteMode.APPEND, List.of(Jobs.ids(1, 10_001)));
    MaxCompute service = sandbox.connect("query", "SELECT id FROM " + table.toSql());
    return Jobs.read(service, Relation.resolve(service)).size() == 10_001;
  }

  private boolean upserts() {
    MaxCompute service = sandbox.connect();
    String table = sandbox.table(Probes.DELTA).toString();
    // Rows that SQL put into their buckets show whether ours go to the same ones.
    Jobs.write(service, table, WriteMode.OVERWRITE, List.of(Jobs.ids(1, 50)));
    UpsertSpec spec = UpsertSpec.of(Jobs.spec(service, table, WriteMode.APPEND));
    try (UpsertWriter writer = new UpsertWriter(service, spec, Jobs.SPOOL);
        UpsertCommitter committer = new UpsertCommitter(service)) {
      Jobs.put(writer, spec.write(), Jobs.ids(2, 60));
      writer.beginRow(List.of()).column(0).writeLong(1);
      writer.endDelete();
      committer.commit(spec, writer.flush());
    }
    return holdsExactly(table, Jobs.ids(2, 60));
  }

  private static boolean holdsExactly(String table, List<List<Object>> expected) {
    List<List<Object>> actual = Jobs.read(sandbox.connect(), table);
    return actual.size() == expected.size() && actual.containsAll(expected);
  }
}
