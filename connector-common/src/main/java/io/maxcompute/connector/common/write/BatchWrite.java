package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.service.Uploads;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The coordinator's side of a batch write: {@link #begin}, then a {@link TaskWriter} for each task,
 * then {@link #commit} or {@link #abort}. It keeps no state, so each step may run in another JVM.
 */
public final class BatchWrite {
  private static final Logger LOG = LoggerFactory.getLogger(BatchWrite.class);

  private final MaxCompute service;
  private final WriteSpec spec;

  public BatchWrite(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  /** Opens what the tasks share. No row of the table changes. */
  public WriteHandle begin(int tasks) {
    int blocksPerSession = service.settings().get(Options.MAX_BLOCKS);
    WriteHandle.Route route = route(tasks, blocksPerSession);
    if (tasks > Uploads.BLOCKS_PER_FIVE_MINUTES) {
      LOG.warn(
          "The write to {} has {} tasks. The service takes 500 blocks per table in 5 minutes and will pace it,"
              + " to at least {} minutes if every task has rows. Fewer, larger tasks finish sooner.",
          spec.table().id(),
          tasks,
          (tasks - 1) / Uploads.BLOCKS_PER_FIVE_MINUTES * 5);
    }
    spec.checkSchema(service);
    long lastChange = StalePartitions.lastChange(service, spec);
    return switch (route) {
      case STAGED -> new StagedWrite(service, spec).begin(tasks, blocksPerSession, lastChange);
      case PER_PARTITION ->
          new WriteHandle(route, List.of(), tasks, blocksPerSession, 0, false, lastChange);
      case SHARED -> {
        PartitionSpec partition =
            Objects.requireNonNull(
                TargetPartitions.prepare(service, spec, List.of(spec.fixed())).get(spec.fixed()));
        UploadStatus opened =
            service
                .uploads()
                .open(new TablePartition(spec.table().id(), partition), spec.overwrites());
        boolean addedColumns = BlockSender.hasAddedColumns(opened, spec.table().columns());
        yield new WriteHandle(
            route,
            List.of(opened.session()),
            tasks,
            blocksPerSession,
            opened.maxFieldSize(),
            addedColumns,
            lastChange);
      }
    };
  }

  /**
   * Publishes the rows, given the result of the winning attempt at every task.
   *
   * @throws OutcomeUnknownException if the service cannot tell whether they were published
   * @throws PublishedException if it failed after some were
   * @throws NotPublishedException after any other failure
   */
  public void commit(WriteHandle handle, Collection<TaskResult> results) {
    commit(handle, results, Sent.NOTHING);
  }

  /**
   * As {@link #commit}, for a write that an earlier attempt may have begun to commit. It publishes
   * nothing twice; on {@link WriteHandle.Route#PER_PARTITION} that takes the same results.
   */
  public void commitAgain(WriteHandle handle, Collection<TaskResult> results) {
    commit(handle, results, Sent.MAYBE);
  }

  /**
   * How far the write has got. Not for {@link WriteHandle.Route#PER_PARTITION}, whose sessions are
   * in the results.
   */
  public SessionState state(WriteHandle handle) {
    return handle.route() == WriteHandle.Route.STAGED
        ? new StagedWrite(service, spec).state(handle)
        : UploadCommit.state(service, handle.sessions().get(0));
  }

  private void commit(WriteHandle handle, Collection<TaskResult> results, Sent earlier) {
    Publishing.sayingWhatWasPublished(
        spec.table().id(),
        () -> {
          JobOutput output =
              Publishing.lookingBack(
                  spec.table().id(), earlier, () -> JobOutput.of(spec, handle, results));
          if (handle.route() == WriteHandle.Route.STAGED) {
            new StagedWrite(service, spec).commit(handle, output, earlier);
          } else {
            new DirectWrite(service, spec).commit(handle, output, earlier);
          }
        });
  }

  /**
   * Removes the temporary table, unless a commit has taken charge of it. Safe however the job
   * ended, and never throws. Sessions need no clean-up: they stay invisible and expire.
   */
  public void abort(WriteHandle handle) {
    if (handle.route() == WriteHandle.Route.STAGED) {
      new StagedWrite(service, spec).abort(handle);
    }
  }

  private WriteHandle.Route route(int tasks, int blocksPerSession) {
    boolean oneTarget = spec.dynamicColumns().isEmpty();
    return switch (spec.sinkMode(service.settings())) {
      case STAGED -> WriteHandle.Route.STAGED;
      case AUTO ->
          oneTarget && tasks <= blocksPerSession && !spec.needsSql()
              ? WriteHandle.Route.SHARED
              : WriteHandle.Route.STAGED;
      case DIRECT -> {
        spec.checkUploadable("Leave 'sink.mode' at auto.");
        if (oneTarget && tasks > blocksPerSession) {
          throw new OptionException(
              "Cannot write to "
                  + spec.table().id()
                  + " from "
                  + tasks
                  + " tasks with sink.mode=direct: a session takes "
                  + blocksPerSession
                  + " blocks. Use fewer tasks, or leave 'sink.mode' at auto.");
        }
        yield oneTarget ? WriteHandle.Route.SHARED : WriteHandle.Route.PER_PARTITION;
      }
    };
  }
}
