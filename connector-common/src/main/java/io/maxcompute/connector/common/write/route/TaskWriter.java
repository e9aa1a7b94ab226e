package io.maxcompute.connector.common.write.route;

/** One attempt at one task of a batch write. Rows go to a local spool until {@link #finish}. */
public interface TaskWriter extends RowSink, AutoCloseable {
  /** Ends the row as the deletion of the row with its key. Only an upsert takes one. */
  default void endDelete() {
    throw new UnsupportedOperationException("Only an upsert deletes rows");
  }

  /** Uploads the rows. Call it only once the engine has allowed this attempt to commit. */
  TaskResult finish();

  /** Frees the spool. Never publishes anything. */
  @Override
  void close();
}
