package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One attempt at one task of a batch write. Rows go to a local spool until {@link #finish}. */
public interface TaskWriter extends RowSink, AutoCloseable {
  /** Ends the row as the deletion of the row with its key. Only an upsert takes one. */
  default void endDelete() {
    throw new UnsupportedOperationException("Only an upsert deletes rows");
  }

  /**
   * In a {@link RowChange}, starts an update. Write the {@link RowChange#updated} columns and the
   * old key, then call {@link #endRow}. The arguments are as in {@link #beginRow}, which there
   * starts an insert.
   */
  default BatchBuilder beginUpdate(
      List<? extends @Nullable String> oldValues, List<? extends @Nullable String> newValues) {
    throw new UnsupportedOperationException("Only a change of rows updates them");
  }

  /** As {@link #beginUpdate}, for a delete. Write only the old key. */
  default BatchBuilder beginDelete(List<? extends @Nullable String> oldValues) {
    throw new UnsupportedOperationException("Only a change of rows deletes by an old key");
  }

  /** Uploads the rows. Call it only once the engine has allowed this attempt to commit. */
  TaskResult finish();

  /**
   * As {@link #finish}, for an upsert whose tasks share their sessions.
   *
   * @param claim gives a session for each partition, in their order
   */
  default TaskResult finishInto(Function<List<PartitionSpec>, List<PendingUpsert>> claim) {
    throw new UnsupportedOperationException("Only an upsert claims sessions");
  }

  /** Frees the spool. Never publishes anything. */
  @Override
  void close();
}
