package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.SqlFailedException;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.BlockTaskWriter;
import io.maxcompute.connector.common.write.partition.StalePartitions;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteRoute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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
  public WriteHandle begin(int tasks, BlockLayout layout) {

    long lastChange = StalePartitions.lastChange(service, spec);
    TableId staging = spec.table().id().temporarySibling("staged");
    List<Column> columns =
        BlockTaskWriter.uploadedColumns(spec).stream()
            .map(c -> new Column(c.name(), c.type()))
            .toList();
    String comment = "Rows on their way into " + spec.table().id();
    LOG.info(
        "Staging the write to {} in {}. SQL publishes it from there, which is billed.",
        spec.table().id(),
        staging);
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
      } while ((long) sessions.size() * layout.tasksPerSession() < tasks);
      return new WriteHandle(
          WriteHandle.Route.STAGED,
          sessions,
          tasks,
          layout,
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
    RowChange change = spec.change();
    if (change == null) {
      return new BlockTaskWriter(service, spec, handle, task, attempt, spoolDirectory);
    }
    TableInfo staging =
        new TableInfo(
            handle.stagingTable(),
            TableInfo.Kind.STANDARD,
            change.stagedColumns(),
            List.of(),
            List.of(),
            null,
            LIFECYCLE_DAYS,
            new StoredSize(0, 0),
            Map.of());
    return new ChangeWriter(
        spec,
        change,
        new BlockTaskWriter(
            service, WriteSpec.appending(staging), handle, task, attempt, spoolDirectory));
  }

  @Override
  public void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    TableId staging = handle.stagingTable();
    try {
      SessionState last =
          CommitErrors.readState(spec.table().id(), earlier, () -> lastSession(service, handle));
      // An expired session may have been committed, so it proves nothing about an earlier attempt.
      boolean untouched =
          last == SessionState.OPEN
              || (earlier == Sent.NOTHING
                  && last.hasEndedOtherwise()
                  && last != SessionState.FORGOTTEN);
      if (untouched && !output.rerun()) {
        new StagedCommit(service, spec).publish(handle, output);
      } else {
        new StagedCommit(service, spec).resume(handle, output);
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
              + ": that takes the rights to create a table and to run SQL. Get them"
              + (spec.change() == null
                  ? ", or set sink.mode=direct, which publishes partition by partition. "
                  : ". ")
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
