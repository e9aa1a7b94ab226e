package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UpsertCommit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteRoute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Upserts of whole rows. Each task opens a session for each of its partitions, and these are
 * committed one by one.
 */
public final class UpsertRoute implements WriteRoute {
  private final MaxCompute service;
  private final UpsertSpec spec;
  private final UpsertCommitter committer;

  public UpsertRoute(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = UpsertSpec.of(spec);
    committer = new UpsertCommitter(service);
  }

  @Override
  public WriteHandle begin(int tasks, BlockLayout layout) {
    return new WriteHandle(WriteHandle.Route.UPSERT, List.of(), tasks, layout, 0, false, 0);
  }

  @Override
  public TaskWriter openTask(WriteHandle handle, int task, long attempt, Path spoolDirectory) {
    UpsertWriter changes = new UpsertWriter(service, spec, spoolDirectory);
    return new TaskWriter() {
      @Override
      public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
        return changes.beginRow(dynamicValues);
      }

      @Override
      public void endRow() {
        changes.endRow();
      }

      @Override
      public void endDelete() {
        changes.endDelete();
      }

      @Override
      public TaskResult finish() {
        List<PendingUpsert> sessions = changes.flush();
        return TaskResult.ofUpserts(
            task, sessions, sessions.stream().map(each -> each.target().partition()).toList());
      }

      @Override
      public void close() {
        changes.close();
      }
    };
  }

  @Override
  public void keepAlive(TaskResult result) {
    committer.keepAlive(result.upserts());
  }

  @Override
  public void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    try (committer) {
      committer.publish(spec, output.upserts(), earlier);
    }
  }

  @Override
  public SessionState state(WriteHandle handle, Collection<TaskResult> results) {
    return SessionState.ofAll(
        sessions(results).stream().map(each -> new UpsertCommit(service, each).state()).toList());
  }

  @Override
  public void abort(WriteHandle handle, Collection<TaskResult> results) {
    try (committer) {
      committer.abort(sessions(results));
    }
  }

  private static List<PendingUpsert> sessions(Collection<TaskResult> results) {
    return results.stream().flatMap(result -> result.upserts().stream()).toList();
  }
}
