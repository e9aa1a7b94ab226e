package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.commit.NotPublishedException;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.block.BlockPacker;
import io.maxcompute.connector.common.write.block.BlockTaskWriter;
import io.maxcompute.connector.common.write.direct.PerPartitionRoute;
import io.maxcompute.connector.common.write.direct.SharedSessionRoute;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteRoute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.staged.StagedRoute;
import io.maxcompute.connector.common.write.upsert.UpsertRoute;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A batch write: {@link #begin}, then a {@link TaskWriter} for each task, then {@link #commit} or
 * {@link #abort}. It chooses the route. Each step may run in another JVM.
 */
public final class BatchWrite {

  private final MaxCompute service;
  private final WriteSpec spec;
  private final Map<WriteHandle.Route, WriteRoute> routes = new ConcurrentHashMap<>();

  public BatchWrite(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  /**
   * Opens what the tasks share. No row of the table changes.
   *
   * @param resultBytes how many bytes of rows the engine can take in all results together. Small
   *     outputs travel that way, and the commit packs them into few blocks
   */
  public WriteHandle begin(int tasks, long resultBytes) {
    return begin(tasks, BlockLayout.of(service.settings(), tasks, resultBytes));
  }

  /** As {@link #begin(int, long)}, with one block for each task, so that its rows stay in order. */
  public WriteHandle begin(int tasks) {
    return begin(tasks, BlockLayout.oneBlockEach(service.settings().get(Options.MAX_BLOCKS)));
  }

  private WriteHandle begin(int tasks, BlockLayout layout) {
    WriteHandle.Route chosen = choose(tasks);
    spec.checkSchema(service);
    return route(chosen).begin(tasks, layout);
  }

  /**
   * Starts one attempt at a task. Sends nothing yet.
   *
   * @param task from zero to the number of tasks that the write began with
   * @param attempt zero only if no other attempt at this task can have run; else unique for the
   *     task
   */
  public TaskWriter openTask(WriteHandle handle, int task, long attempt, Path spoolDirectory) {
    Objects.checkIndex(task, handle.tasks());
    return route(handle.route()).openTask(handle, task, attempt, spoolDirectory);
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
   * nothing twice. Where tasks open their own sessions, that takes the same results.
   */
  public void commitAgain(WriteHandle handle, Collection<TaskResult> results) {
    commit(handle, results, Sent.MAYBE);
  }

  /** How far the write has got. The results matter only where tasks open their own sessions. */
  public SessionState state(WriteHandle handle, Collection<TaskResult> results) {
    return route(handle.route()).state(handle, results);
  }

  /**
   * Gives the write up, given the results that exist. Safe however the job ended, and never throws.
   * Upload sessions stay invisible and expire.
   */
  public void abort(WriteHandle handle, Collection<TaskResult> results) {
    route(handle.route()).abort(handle, results);
  }

  private void commit(WriteHandle handle, Collection<TaskResult> results, Sent earlier) {
    CommitErrors.reportOutcome(
        spec.table().id(),
        () -> {
          JobOutput output =
              CommitErrors.readState(
                  spec.table().id(),
                  earlier,
                  () -> pack(handle, JobOutput.of(spec, handle, results)));
          DoneMarkers.checkFit(service, spec, output.partitions());
          route(handle.route()).commit(handle, output, earlier);
        });
  }

  private JobOutput pack(WriteHandle handle, JobOutput output) {
    return output.inline().isEmpty()
        ? output
        : output.withPacked(
            new BlockPacker(service, BlockTaskWriter.uploadedColumns(spec)).send(handle, output));
  }

  private WriteRoute route(WriteHandle.Route kind) {
    return routes.computeIfAbsent(
        kind,
        unused ->
            switch (kind) {
              case SHARED -> new SharedSessionRoute(service, spec);
              case PER_PARTITION -> new PerPartitionRoute(service, spec);
              case STAGED -> new StagedRoute(service, spec);
              case UPSERT -> new UpsertRoute(service, spec);
            });
  }

  private WriteHandle.Route choose(int tasks) {
    if (UpsertSpec.appliesTo(spec)) {
      return WriteHandle.Route.UPSERT;
    }
    if (spec.isStaged(service.settings())) {
      return WriteHandle.Route.STAGED;
    }
    int blocksPerSession = service.settings().get(Options.MAX_BLOCKS);
    if (spec.sinkMode(service.settings()) == Options.SinkMode.AUTO) {
      return tasks > blocksPerSession ? WriteHandle.Route.STAGED : WriteHandle.Route.SHARED;
    }
    spec.checkUploadable("Leave 'sink.mode' at auto.");
    boolean oneTarget = spec.dynamicColumns().isEmpty();
    if (oneTarget && tasks > blocksPerSession) {
      throw new OptionException(
          "Cannot write to %s from %d tasks with sink.mode=direct: a session takes %d blocks. Use fewer tasks, or leave 'sink.mode' at auto."
              .formatted(spec.table().id(), tasks, blocksPerSession));
    }
    return oneTarget ? WriteHandle.Route.SHARED : WriteHandle.Route.PER_PARTITION;
  }
}
