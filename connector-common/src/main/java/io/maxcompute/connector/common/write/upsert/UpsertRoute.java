package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UpsertCommit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Upserts of whole rows. Each partition has a session, which its task opens or several tasks share.
 * These are committed one by one.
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
        return resultOf(changes.flush());
      }

      @Override
      public TaskResult finishInto(Function<List<PartitionSpec>, List<PendingUpsert>> claim) {
        return resultOf(changes.flushInto(claim));
      }

      private TaskResult resultOf(List<PendingUpsert> sessions) {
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
  public void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    try (committer) {
      committer.publish(spec, PendingUpsert.merge(output.upserts()), earlier);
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
    return PendingUpsert.merge(
        results.stream().flatMap(result -> result.upserts().stream()).toList());
  }
}
