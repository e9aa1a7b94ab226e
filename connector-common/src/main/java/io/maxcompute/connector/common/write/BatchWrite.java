package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.service.Uploads;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.Collection;
import java.util.List;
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
    return switch (route) {
      case STAGED -> new StagedWrite(service, spec).begin(tasks, blocksPerSession);
      case PER_PARTITION -> new WriteHandle(route, List.of(), tasks, blocksPerSession, 0, false);
      case SHARED -> {
        service.ddl().addPartitions(spec.table().id(), List.of(spec.fixed()));
        UploadStatus opened =
            service
                .uploads()
                .open(new TablePartition(spec.table().id(), spec.fixed()), spec.overwrites());
        boolean addedColumns = BlockSender.hasAddedColumns(opened, spec.table().columns());
        yield new WriteHandle(
            route,
            List.of(opened.session()),
            tasks,
            blocksPerSession,
            opened.maxFieldSize(),
            addedColumns);
      }
    };
  }

  /**
   * Publishes the rows, given the result of the winning attempt at every task. With the same handle
   * it may be called again, and publishes nothing twice; on {@link WriteHandle.Route#PER_PARTITION}
   * that also takes the same results.
   *
   * @throws OutcomeUnknownException if the service cannot tell whether they were published
   * @throws PublishedException if it failed after some were. After any other failure, none was.
   */
  public void commit(WriteHandle handle, Collection<TaskResult> results) {
    Publishing.sayingWhatWasPublished(
        () -> {
          JobOutput output = JobOutput.of(spec, handle, results);
          if (handle.route() == WriteHandle.Route.STAGED) {
            new StagedWrite(service, spec).commit(handle, output);
          } else {
            new DirectWrite(service, spec).commit(handle, output);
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
    return switch (service.settings().get(Options.SINK_MODE)) {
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
