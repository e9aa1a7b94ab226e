package io.maxcompute.connector.common.contract;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.upsert.UpsertCommitter;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Each method asks the service one question that its documentation leaves open. */
final class Probes {
  static final String PLAIN = "(id BIGINT, v STRING)";
  static final String DELTA =
      "(id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')";

  private final Sandbox sandbox;
  private final MaxCompute service;

  Probes(Sandbox sandbox) {
    this.sandbox = sandbox;
    service = sandbox.connect();
  }

  boolean emptyBlockBlanksAFilledOne() {
    Upload upload = new Upload(sandbox.table(PLAIN), WriteMode.APPEND);
    upload.send(0, Jobs.ids(1, 3));
    upload.send(1, List.of());
    service.uploads().requestCommit(upload.session);
    return upload.table().isEmpty();
  }

  boolean brokenUploadLeavesTheEarlierBlock() {
    Upload upload = new Upload(sandbox.table(PLAIN), WriteMode.APPEND);
    TaskResult first = upload.send(0, Jobs.ids(1, 3));
    Call broken =
        service
            .uploads()
            .block(upload.session, 0)
            .body(
                out -> {
                  // Whole rows, as far as they go: a field, repeated past the first chunk.
                  out.write("\b\2".repeat(100_000).getBytes(StandardCharsets.UTF_8));
                  throw new IOException("abandoned on purpose");
                });
    catchThrowable(() -> service.http().sendOnce(broken, Reply::status));
    upload.write.commit(upload.handle, List.of(first));
    return upload.table().equals(Jobs.ids(1, 3));
  }

  boolean uploadsOfOneBlockCanBeToldApart() {
    Upload upload = new Upload(sandbox.table(PLAIN), WriteMode.APPEND);
    upload.send(0, Jobs.ids(1, 3));
    String first = upload.block().stamp();
    upload.send(0, Jobs.ids(4, 6));
    return !upload.block().stamp().equals(first);
  }

  boolean blockVersionIsEchoed() {
    Upload upload = new Upload(sandbox.table(PLAIN), WriteMode.APPEND);
    upload.send(6, Jobs.ids(1, 3));
    return upload.block().version() == 7;
  }

  boolean secondCommitAddsNothingAndTheSessionStaysListed() {
    Upload upload = new Upload(sandbox.table(PLAIN), WriteMode.APPEND);
    upload.write.commit(upload.handle, List.of(upload.send(0, Jobs.ids(1, 3))));
    catchThrowable(() -> service.uploads().requestCommit(upload.session));
    return upload.table().size() == 3
        && UploadCommit.state(service, upload.session) == SessionState.COMMITTED
        && upload.block().rows() == 3;
  }

  boolean overwriteWithoutABlockEmpties() {
    Upload upload = new Upload(filled(PLAIN), WriteMode.OVERWRITE);
    service.uploads().requestCommit(upload.session);
    return upload.table().isEmpty();
  }

  /** The rows of a download session opened before the write, or empty if it then fails. */
  Optional<List<List<Object>>> readAcross(WriteMode mode) {
    String table = filled(PLAIN).toString();
    Relation relation = Jobs.relation(service, table);
    List<ReadSplit> splits = Jobs.plan(service, relation, Projection.all(relation));
    Jobs.write(service, table, mode, List.of(Jobs.ids(7, 9)));
    try {
      return Optional.of(Jobs.read(service, Projection.all(relation), splits));
    } catch (ServiceException e) {
      return Optional.empty();
    }
  }

  boolean arrowColumnsComeInTableOrder() {
    TableId table = sandbox.table("(a BIGINT, b BIGINT)");
    Jobs.write(service, table.toString(), WriteMode.APPEND, List.of(List.of(row(1L, 2L))));
    Relation relation = Jobs.relation(service, table.toString());
    List<Column> reversed = List.of(relation.columns().get(1), relation.columns().get(0));
    List<ReadSplit> splits = Jobs.plan(service, relation, Projection.all(relation));
    return Jobs.read(
            sandbox.connect("tunnel.format", "arrow"), new Projection(reversed, reversed), splits)
        .equals(List.of(row(1L, 2L)));
  }

  boolean arrowCarriesNestedColumns() {
    String table = sandbox.table("(a ARRAY<STRUCT<x:BIGINT>>)").toString();
    List<List<Object>> rows = List.of(row(List.of(List.of(1L))));
    MaxCompute arrow = sandbox.connect("tunnel.format", "arrow");
    Jobs.write(arrow, table, WriteMode.APPEND, List.of(rows));
    return Jobs.read(arrow, table).equals(rows);
  }

  boolean oldDatetimesAreTheSameInBothFormats() {
    String table = sandbox.table("(d DATETIME)").toString();
    List<List<Object>> rows =
        List.of(
            row(Instant.parse("1900-01-01T00:00:00Z")), row(Instant.parse("1988-07-01T00:00:00Z")));
    Jobs.write(sandbox.connect("tunnel.format", "record"), table, WriteMode.APPEND, List.of(rows));
    return Jobs.read(service, table).equals(rows);
  }

  boolean tunnelDownloads(String definition) {
    TableId table = sandbox.table(definition);
    return service.downloads().open(TablePartition.of(table)).rows() == 0;
  }

  boolean tunnelUploads(String definition) {
    return SessionState.of(
            service.uploads().open(TablePartition.of(sandbox.table(definition)), false).state())
        == SessionState.OPEN;
  }

  boolean tunnelOverwritesATransactionalTable() {
    TableId table = filled(TableProbes.TRANSACTIONAL);
    UploadSession session = service.uploads().open(TablePartition.of(table), true).session();
    byte[] noRows = HexFormat.of().parseHex("f0ffff7f00f8ffff7f00");
    service
        .http()
        .send(service.uploads().block(session, 0).body(out -> out.write(noRows)), Reply::status);
    service.uploads().requestCommit(session);
    return sandbox.holdsExactly(table, List.of());
  }

  boolean aCommittedUpsertCanBeCommittedAgain() {
    UpsertSpec spec =
        UpsertSpec.of(Jobs.spec(service, sandbox.table(DELTA).toString(), WriteMode.APPEND));
    try (UpsertWriter writer = new UpsertWriter(service, spec, Jobs.SPOOL);
        UpsertCommitter committer = new UpsertCommitter(service)) {
      Jobs.put(writer, spec.write(), Jobs.ids(1, 3));
      List<PendingUpsert> sessions = writer.flush();
      committer.commit(spec, sessions);
      new CheckpointCommitter(service).commit(List.of(), sessions);
    }
    return Jobs.read(service, spec.table().id().toString()).size() == 3;
  }

  private TableId filled(String definition) {
    TableId table = sandbox.table(definition);
    Jobs.write(service, table.toString(), WriteMode.APPEND, List.of(Jobs.ids(1, 3)));
    return table;
  }

  /** A shared session with one task. */
  private final class Upload {
    final WriteSpec spec;
    final BatchWrite write;
    final WriteHandle handle;
    final UploadSession session;

    Upload(TableId table, WriteMode mode) {
      spec = Jobs.spec(service, table.toString(), mode);
      write = new BatchWrite(service, spec);
      handle = write.begin(1);
      session = handle.sessions().get(0);
    }

    TaskResult send(int attempt, List<List<Object>> rows) {
      return Jobs.attempt(service, spec, handle, 0, attempt, rows);
    }

    UploadStatus.Block block() {
      return service.uploads().status(session, true).blocks().get(0);
    }

    List<List<Object>> table() {
      return Jobs.read(service, spec.table().id().toString());
    }
  }
}
