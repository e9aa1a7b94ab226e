package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.flink.StateSerializer;
import java.util.List;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;

/**
 * A writer of this sink. None has state, since all that it holds goes to the committer before each
 * checkpoint. Flink tells only a stateful writer the ids of the checkpoints.
 */
interface MaxComputeWriter<T>
    extends CommittingSinkWriter<T, Committable>, StatefulSinkWriter<T, Boolean> {
  StateSerializer<Boolean> NO_STATE =
      new StateSerializer<>("a writer's state", (state, out) -> {}, in -> true);

  /** Flink calls {@link #prepareCommit} right after this. */
  @Override
  default void flush(boolean endOfInput) {}

  @Override
  default List<Boolean> snapshotState(long checkpointId) {
    return List.of();
  }
}
