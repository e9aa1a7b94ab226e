package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import java.nio.file.Path;
import java.util.Collection;

/**
 * One way for the rows of a batch write to reach the table. Its steps may run in different JVMs,
 * which share only the handle and the results.
 */
public interface WriteRoute {
  /** Opens what the tasks share. No row of the table changes. */
  WriteHandle begin(int tasks, BlockLayout layout);

  /** As {@code BatchWrite.openTask}. */
  TaskWriter openTask(WriteHandle handle, int task, long attempt, Path spoolDirectory);

  /**
   * Publishes the rows.
   *
   * @param earlier what an earlier attempt may have sent
   * @throws OutcomeUnknownException if the service cannot tell whether they were published
   * @throws PublishedException if it failed after some were. After any other failure, none was.
   */
  void commit(WriteHandle handle, JobOutput output, Sent earlier);

  /** How far the write has got, as its shared sessions or else those of the results show. */
  SessionState state(WriteHandle handle, Collection<TaskResult> results);

  /** Frees what would not expire by itself. Safe however the job ended, and never throws. */
  default void abort(WriteHandle handle, Collection<TaskResult> results) {}
}
