package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.upsert.PendingUpsert;
import io.maxcompute.connector.common.upsert.UpsertCommitter;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.PendingSession;
import io.maxcompute.connector.common.write.PublishedException;
import io.maxcompute.connector.common.write.SessionCommitter;
import io.maxcompute.connector.common.write.TaskResult;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/**
 * Publishes what the writers have uploaded. It relies on two things from Flink: every committable
 * reaches the same subtask, and each call brings one whole checkpoint, the oldest first.
 *
 * <p>A failure is always thrown. Flink's other ways to report one drop the rows and go on.
 */
final class TableCommitter implements Committer<Committable> {
  private final Target target;
  private final Protocol protocol;
  private final boolean restarted;
  private final MaxCompute service;

  TableCommitter(Target target, Protocol protocol, boolean restarted) {
    this.restarted = restarted;
    this.target = target;
    this.protocol = protocol;
    service = MaxCompute.connect(target.settings());
  }

  @Override
  public void commit(Collection<Committer.CommitRequest<Committable>> requests) {
    List<Committable> all = requests.stream().map(Committer.CommitRequest::getCommittable).toList();
    // A savepoint can bring sessions to a job that itself writes in another way.
    commitAppends(ofKind(all, Committable.Append.class).map(Committable.Append::session).toList());
    commitUpserts(ofKind(all, Committable.Upsert.class).map(Committable.Upsert::session).toList());
    commitBatch(ofKind(all, Committable.Part.class).toList());
  }

  @Override
  public void close() {}

  /** Commits to one partition would conflict, so only different partitions go at once. */
  private void commitAppends(List<PendingSession> sessions) {
    Map<TablePartition, List<PendingSession>> byPartition =
        sessions.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.session().target(), LinkedHashMap::new, Collectors.toList()));
    Threads.callEach(
        List.copyOf(byPartition.values()),
        group -> {
          group.forEach(new SessionCommitter(service)::commitCheckpointed);
          return true;
        });
  }

  private void commitUpserts(List<PendingUpsert> sessions) {
    if (sessions.isEmpty()) {
      return;
    }
    try (UpsertCommitter committer = new UpsertCommitter(service)) {
      if (protocol == Protocol.AT_END) {
        committer.commit(target.upsertSpec(), sessions);
      } else {
        committer.keepAlive(sessions);
        sessions.forEach(committer::commitCheckpointed);
      }
    }
  }

  private void commitBatch(List<Committable.Part> parts) {
    if (parts.isEmpty()) {
      return;
    }
    // In the same order every time, so that a repeat reports the same partitions as published.
    List<TaskResult> results =
        parts.stream()
            .map(Committable.Part::result)
            .sorted(Comparator.comparingInt(TaskResult::task))
            .toList();
    try {
      new BatchWrite(service, target.spec()).commit(parts.get(0).handle(), results);
    } catch (OutcomeUnknownException | PublishedException e) {
      // A restart commits the same results again. That may mend a failed request, but no wrong
      // rows.
      throw isMismatch(e) ? new SuppressRestartsException(e) : e;
    } catch (MaxComputeException e) {
      if (restarted && e.getCause() instanceof ServiceException unanswered) {
        throw new OutcomeUnknownException(
            "Cannot learn whether the write to "
                + target
                + " was committed before the job restarted: outcome unknown."
                + " Check the table before running the job again. "
                + unanswered.getMessage(),
            unanswered);
      }
      // Its retries are spent and its staging table is gone; a restart would only hide this error.
      throw new SuppressRestartsException(e);
    }
  }

  /**
   * Such a finding stems from no other failure, though a list of what was published may wrap it.
   */
  private static boolean isMismatch(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof PublishedException && (cause == null || isMismatch(cause));
  }

  private static <C extends Committable> Stream<C> ofKind(List<Committable> all, Class<C> kind) {
    return all.stream().filter(kind::isInstance).map(kind::cast);
  }
}
