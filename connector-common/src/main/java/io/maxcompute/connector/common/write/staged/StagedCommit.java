package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.commit.CommitLog;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.SqlFailedException;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockTaskWriter;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.partition.StalePartitions;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Moves the rows of a staging table into the table. */
final class StagedCommit {
  private final MaxCompute service;
  private final WriteSpec spec;

  StagedCommit(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  /** Commits the staging table, which no attempt has done yet, and runs the INSERT. */
  void publish(WriteHandle handle, JobOutput output) {
    TableId staging = handle.stagingTable();
    CommitLog log = new CommitLog();
    BlockTaskWriter.checkPartitionCount(spec, output.partitions().size());
    StalePartitions stale =
        new StalePartitions(service, spec, output.partitions(), handle.lastChange());
    if (needsInsert(output)) {
      for (PendingSession pending : output.sessions()) {
        try {
          new UploadCommit(service, pending).commit(Sent.NOTHING);
        } catch (OutcomeUnknownException | PublishedException e) {
          // Whatever the staging table holds, the target has not been touched.
          throw new MaxComputeException(
              "Cannot fill the staging table " + staging + ". (" + e.getMessage() + ")", e);
        }
      }
    }
    List<Column> added = spec.checkSchema(service);
    stale.checkUnchanged();
    if (needsInsert(output)) {
      eachInsert(statements(added, staging, output.partitions()), service.sql()::run);
      log.inserted(spec.table().id(), output.partitions(), output.sessions(), staging.name());
    } else if (emptiesOnePartition()) {
      truncate();
    }
    stale.empty();
    DoneMarkers.add(service, spec, output.partitions());
  }

  /** Finishes a commit that an earlier attempt began. Its INSERT may have been sent. */
  void resume(WriteHandle handle, JobOutput output) {
    TableId staging = handle.stagingTable();
    try {
      // A session can outlive its table.
      boolean stagingExists = service.tables().find(staging).isPresent();
      boolean reread =
          stagingExists
              && spec.change() == null
              && output.rerun()
              && !spec.dynamicColumns().isEmpty();
      Set<PartitionSpec> written = reread ? stagedPartitions(staging) : output.partitions();
      StalePartitions stale = new StalePartitions(service, spec, written, handle.lastChange());
      boolean inserted = output.rerun() || needsInsert(output);
      if (inserted) {
        // Only the job's name matters now.
        eachInsert(StagedInsert.of(spec, List.of(), staging, written), this::awaitEarlier);
      }
      if (stagingExists || !inserted) {
        stale.empty();
      } else {
        stale.confirmEmpty();
      }
      DoneMarkers.add(service, spec, written);
    } catch (SqlFailedException | PublishedException | OutcomeUnknownException e) {
      throw e;
    } catch (MaxComputeException e) {
      throw unconfirmed(staging.name(), e);
    }
  }

  private List<StagedInsert> statements(
      List<Column> added, TableId staging, Set<PartitionSpec> written) {
    RowChange change = spec.change();
    if (change == null) {
      return StagedInsert.of(spec, added, staging, written);
    }
    ChangeSql sql = new ChangeSql(change, staging, written);
    StagedMerge merge = new StagedMerge(sql, added);
    return List.of(
        new StagedInsert(
            spec.fixed(), KeyCheck.run(service, sql) ? merge.rekeying() : merge.inPlace()));
  }

  private void eachInsert(List<StagedInsert> inserts, Consumer<Statement> action) {
    CommitErrors.commitInTurn(
        spec.table().id(),
        inserts.stream().map(StagedInsert::scope).toList(),
        i -> {
          try {
            action.accept(inserts.get(i).statement());
          } catch (SqlFailedException e) {
            // An overwrite is atomic, and so is any write to a transactional table.
            if (!spec.overwrites()
                && spec.table().kind() == TableInfo.Kind.STANDARD
                && e.mayHaveWritten()) {
              throw new OutcomeUnknownException(
                  "The append to %s failed: outcome unknown, because an INSERT INTO that fails on an ordinary table can leave rows behind. Check the table before running the job again. %s"
                      .formatted(spec.table().id(), e.getMessage()),
                  e);
            }
            throw e;
          }
        });
  }

  private void awaitEarlier(Statement insert) {
    Instance earlier;
    try {
      earlier =
          service
              .sql()
              .find(insert)
              .orElseThrow(() -> new MaxComputeException("No such job is listed."));
    } catch (MaxComputeException e) {
      throw unconfirmed(insert.jobName(), e);
    }
    service.sql().await(insert, earlier);
  }

  private OutcomeUnknownException unconfirmed(String jobName, Throwable cause) {
    return new OutcomeUnknownException(
        "Cannot confirm an earlier attempt to publish the write to "
            + spec.table().id()
            + ": outcome unknown. Look for job "
            + jobName
            + " in the project's job list before running this again. "
            + cause.getMessage(),
        cause);
  }

  private boolean needsInsert(JobOutput output) {
    return output.rows() > 0
        || (emptiesOnePartition() && TimePartitioning.of(spec.table()).isEmpty());
  }

  private boolean emptiesOnePartition() {
    return spec.overwrites() && spec.dynamicColumns().isEmpty();
  }

  /** An INSERT cannot name a generated partition, so one without rows would not empty it. */
  private void truncate() {
    try {
      service
          .ddl()
          .truncatePartitions(
              spec.table().id(), service.partitions().list(spec.table(), spec.fixed()));
    } catch (MaxComputeException e) {
      throw new OutcomeUnknownException(
          "Cannot confirm the empty overwrite of %s: outcome unknown. Running it again is safe. %s"
              .formatted(new TablePartition(spec.table().id(), spec.fixed()), e.getMessage()),
          e);
    }
  }

  /** Tasks that ran again may have seen other rows than those which were published. */
  private Set<PartitionSpec> stagedPartitions(TableId staging) {
    Relation relation = new Relation.Table(service.tables().describe(staging));
    Projection keys = Projection.of(relation, Columns.names(spec.dynamicColumns()));

    Set<PartitionSpec> partitions = new LinkedHashSet<>();
    Batch batch = new Batch(keys.download());
    try (ScanReader reader = new ScanReader(service, keys.download())) {
      for (ReadSplit split :
          new ScanPlanner(service, relation, keys, ScanKind.OF_A_WRITE)
              .plan(List.of(PartitionSpec.NONE), ScanPlanner.NO_LIMIT, 1)) {
        for (reader.open(split); reader.next(batch); ) {
          for (int row = 0; row < batch.rowCount(); row++) {
            partitions.add(spec.partitionOf(batch.row(row).stream().map(String::valueOf).toList()));
          }
        }
      }
    }
    return partitions;
  }
}
