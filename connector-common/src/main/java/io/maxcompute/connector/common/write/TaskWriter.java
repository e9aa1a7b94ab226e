package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.service.MaxCompute;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One attempt at one task of a batch write. Rows go to a local spool until {@link #finish}. */
public interface TaskWriter extends RowSink, AutoCloseable {
  /**
   * Sends nothing yet.
   *
   * @param task from zero to the number of tasks that the write began with
   * @param attempt zero only if no other attempt at this task can have run; else unique for the
   *     task
   */
  static TaskWriter open(
      MaxCompute service,
      WriteSpec spec,
      WriteHandle handle,
      int task,
      long attempt,
      Path spoolDirectory) {
    if (task < 0 || task >= handle.tasks()) {
      throw new IllegalArgumentException(
          "Task " + task + " is not among the write's " + handle.tasks());
    }
    if (handle.route() != WriteHandle.Route.PER_PARTITION) {
      return new BlockTaskWriter(service, spec, handle, task, attempt, spoolDirectory);
    }
    SessionWriter sessions = new SessionWriter(service, spec, spoolDirectory);
    return new TaskWriter() {
      @Override
      public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
        return sessions.beginRow(dynamicValues);
      }

      @Override
      public void endRow() {
        sessions.endRow();
      }

      @Override
      public TaskResult finish() {
        List<PendingSession> uploads = sessions.flush();
        return new TaskResult(
            task,
            uploads,
            uploads.stream().map(each -> each.session().target().partition()).toList(),
            false);
      }

      @Override
      public void close() {
        sessions.close();
      }
    };
  }

  /** Uploads the rows. Call it only once the engine has allowed this attempt to commit. */
  TaskResult finish();

  /** Frees the spool. Never publishes anything. */
  @Override
  void close();
}
