package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.config.TunnelRoutes;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.jspecify.annotations.Nullable;

/** The messages between an {@link UploadOperator} and its {@link UploadCoordinator}. */
final class UploadEvents {
  /**
   * Sent to a task when the write has begun.
   *
   * @param settled the result of an earlier attempt, which this attempt must repeat; else null
   */
  record Begun(WriteHandle handle, TunnelRoutes routes, @Nullable TaskResult settled)
      implements OperatorEvent {}

  /** Sent by a task that has uploaded its rows. */
  record Uploaded(TaskResult result) implements OperatorEvent {}

  /** The answer to {@link Uploaded}. Only then may the result go on to the committer. */
  record Recorded() implements OperatorEvent {}

  private UploadEvents() {}
}
