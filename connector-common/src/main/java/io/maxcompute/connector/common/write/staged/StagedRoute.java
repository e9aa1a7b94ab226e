package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.commit.CommitLog;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Publishing;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.SqlFailedException;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.BlockTaskWriter;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.partition.StalePartitions;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteRoute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Uploads into a temporary table and publishes it with one INSERT, which is atomic across
 * partitions. The staging sessions record how far a commit got: while the last one is open, no
 * INSERT can have been sent.
 */
public final class StagedRoute implements WriteRoute {

  private static final Logger LOG = LoggerFactory.getLogger(StagedRoute.class);

  /** Outlasts the sessions, and leaves a weekend to look at a table that was kept. */
  private static final int LIFECYCLE_DAYS = 3;

  private final MaxCompute service;
  private final WriteSpec spec;

  public StagedRoute(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  @Override
  public WriteHandle begin(int tasks) {
    int blocksPerSession = service.settings().get(Options.MAX_BLOCKS);
    long lastChange = StalePartitions.lastChange(service, spec);
    TableId staging = spec.table().id().temporarySibling("staged");
    List<Column> columns =
        BlockTaskWriter.uploadedColumns(spec).stream()
            .map(c -> new Column(c.name(), c.type()))
            .toList();
    String comment = "Rows on their way into " + spec.table().id();
    LOG.info("Staging the write to {} in {}", spec.table().id(), staging);
    try {
      create(
          staging,
          new TableDefinition(columns, List.of(), List.of(), comment, LIFECYCLE_DAYS, Map.of()));
      List<UploadSession> sessions = new ArrayList<>();
      UploadStatus opened;
      do {
        opened = service.uploads().open(TablePartition.of(staging), false);
        BlockSender.hasAddedColumns(opened, columns);
        sessions.add(opened.session());
      } while ((long) sessions.size() * blocksPerSession < tasks);
      return new WriteHandle(
          WriteHandle.Route.STAGED,
          sessions,
          tasks,
          blocksPerSession,
          opened.maxFieldSize(),
          false,
          lastChange);
    } catch (MaxComputeException e) {
      drop(staging);
      throw e;
    }
  }

  @Override
  public TaskWriter openTask(WriteHandle handle, int task, long attempt, Path spoolDirectory) {
    return new BlockTaskWriter(service, spec, handle, task, attempt, spoolDirectory);
  }

  @Override
  public void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    TableId staging = handle.stagingTable();
    try {
      SessionState last =
          Publishing.lookingBack(spec.table().id(), earlier, () -> lastSession(service, handle));
      // An expired session may have been committed, so it proves nothing about an earlier attempt.
      boolean untouched =
          last == SessionState.OPEN
              || (earlier == Sent.NOTHING
                  && last.hasEndedOtherwise()
                  && last != SessionState.FORGOTTEN);
      if (untouched && !output.rerun()) {
        publish(handle, output);
      } else {
        resume(handle, output);
      }
    } catch (OutcomeUnknownException e) {
      throw new OutcomeUnknownException(
          e.getMessage() + " The rows are kept in " + staging + " for " + LIFECYCLE_DAYS + " days.",
          e);
    } catch (MaxComputeException e) {
      drop(staging);
      throw e;
    }
    drop(staging);
  }

  /** Drops the staging table, unless a commit has taken charge of it. */
  @Override
  public void abort(WriteHandle handle, Collection<TaskResult> results) {
    service.cleanUp(
        "drop " + handle.stagingTable() + ", which its lifecycle will remove",
        brief -> {
          if (lastSession(brief, handle) == SessionState.OPEN) {
            brief.ddl().dropIfExists(handle.stagingTable());
          }
        });
  }

  /** Once the staging table is gone, only a job of its name shows that it was published. */
  @Override
  public SessionState state(WriteHandle handle, Collection<TaskResult> results) {
    SessionState last = lastSession(service, handle);
    boolean inserted =
        last.hasEndedOtherwise()
            && service
                .sql()
                .find(
                    new Statement("look up the write to " + spec.table().id(), "")
                        .named(handle.stagingTable().name()))
                .isPresent();
    return inserted ? SessionState.COMMITTING : last;
  }

  private void publish(WriteHandle handle, JobOutput output) {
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
      eachInsert(StagedInsert.of(spec, added, staging, output.partitions()), service.sql()::run);
      log.inserted(spec.table().id(), output.partitions(), output.sessions(), staging.name());
    } else if (emptiesOnePartition()) {
      truncate();
    }
    stale.empty();
    DoneMarkers.add(service, spec, output.partitions());
  }

  /** Finishes a commit that an earlier attempt began. Its INSERT may have been sent. */
  private void resume(WriteHandle handle, JobOutput output) {
    TableId staging = handle.stagingTable();
    try {
      // A session can outlive its table.
      boolean stagingExists = service.tables().find(staging).isPresent();
      boolean reread = stagingExists && output.rerun() && !spec.dynamicColumns().isEmpty();
      Set<PartitionSpec> written = reread ? stagedPartitions(staging) : output.partitions();
      StalePartitions stale = new StalePartitions(service, spec, written, handle.lastChange());
      boolean inserted = output.rerun() || needsInsert(output);
      if (inserted) {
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

  private void eachInsert(List<StagedInsert> inserts, Consumer<Statement> action) {
    Publishing.oneByOne(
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
          new ScanPlanner(service, relation, keys)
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

  private void create(TableId staging, TableDefinition definition) {
    try {
      service.ddl().create(staging, definition, true);
    } catch (MaxComputeException e) {
      boolean denied =
          (e instanceof SqlFailedException sql && sql.isDenied())
              || (e instanceof ServiceException refusal && refusal.isDenied());
      if (!denied) {
        throw e;
      }
      throw new MaxComputeException(
          "Cannot stage the write to "
              + spec.table().id()
              + ": that takes the rights to create a table and to run SQL. Get them, or set sink.mode=direct,"
              + " which publishes partition by partition. "
              + e.getMessage(),
          e);
    }
  }

  private void drop(TableId staging) {
    service.cleanUp(
        "drop " + staging + ", which its lifecycle will remove",
        brief -> brief.ddl().dropIfExists(staging));
  }

  /** Forgotten once the staging table is gone. */
  private static SessionState lastSession(MaxCompute service, WriteHandle handle) {
    return UploadCommit.state(service, handle.sessions().get(handle.sessions().size() - 1));
  }
}
