package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.commit.NotPublishedException;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.upsert.UpsertCommitter;
import io.maxcompute.connector.common.write.upsert.UpsertLedger;
import io.maxcompute.connector.common.write.upsert.UpsertShare;
import io.maxcompute.connector.common.write.upsert.UpsertShares;
import io.maxcompute.connector.flink.Restarts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.connector.sink2.Committer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a write at the end of its input. It relies on Flink to bring every committable to the
 * same subtask, in one call.
 *
 * <p>A failure is always thrown. Flink's other ways to report one drop the rows and go on.
 */
final class TableCommitter implements Committer<Committable> {
  private static final Logger LOG = LoggerFactory.getLogger(TableCommitter.class);

  private final SinkSpec sink;

  private final boolean restarted;
  private final UpsertLedger.Access ledger;
  private final MaxCompute service;

  TableCommitter(SinkSpec sink, boolean restarted, UpsertLedger.Access ledger) {
    this.ledger = ledger;
    this.restarted = restarted;
    this.sink = sink;

    service = MaxCompute.connect(sink.settings());
  }

  @Override
  public void commit(Collection<Committer.CommitRequest<Committable>> requests) {
    List<Committable> all = requests.stream().map(Committer.CommitRequest::getCommittable).toList();
    List<PendingSession> appends =
        ofKind(all, Committable.Append.class).map(Committable.Append::session).toList();
    List<PendingUpsert> upserts =
        ofKind(all, Committable.Upsert.class).map(Committable.Upsert::session).toList();
    List<UpsertShare> shares =
        ofKind(all, Committable.Share.class).map(Committable.Share::share).toList();
    reportingFailure(
        sink,
        () -> {
          // A savepoint of release 0.1.0 can bring a stream's sessions to a job that writes once.
          new CheckpointCommitter(service).commit(appends, List.of());
          if (!upserts.isEmpty() || !shares.isEmpty()) {
            commitUpserts(upserts, shares);
          }
          commitBatch(ofKind(all, Committable.BatchResult.class).toList());
        });
  }

  static void reportingFailure(SinkSpec sink, Runnable commit) {
    try {
      commit.run();
    } catch (RuntimeException e) {
      if (Thread.currentThread().isInterrupted()) {
        // Flink drops the failure of a task that it has cancelled.
        LOG.warn("The commit to {} was cancelled. {}", sink, firstOwn(e).getMessage());
      }
      throw Restarts.endIfPermanent(e);
    }
  }

  @Override
  public void close() {}

  private void commitUpserts(List<PendingUpsert> restored, List<UpsertShare> shares) {
    List<PendingUpsert> sessions = new ArrayList<>(restored);
    try (UpsertCommitter committer = new UpsertCommitter(service)) {
      CommitErrors.reportOutcome(
          sink.spec().table().id(),
          () -> sessions.addAll(UpsertShares.ofBatch(service, shares, ledger)));
      if (restarted) {
        committer.commitAgain(sink.upsertSpec(), sessions);
      } else {
        committer.commit(sink.upsertSpec(), sessions);
      }
    } catch (NotPublishedException e) {
      throw restarted ? unknownAfterRestart(Objects.requireNonNull(e.getCause())) : e;
    } catch (PublishedException | OutcomeUnknownException e) {
      // The error may list partitions as not published that an earlier attempt has published.
      throw restarted && sessions.size() > 1 ? unknownAfterRestart(e) : e;
    }
  }

  /** Writers that ran again have opened new sessions, which say nothing of the earlier ones. */
  private OutcomeUnknownException unknownAfterRestart(Throwable failure) {
    return new OutcomeUnknownException(
        ("Cannot learn which upserts into %s were committed before the job restarted: outcome unknown."
                + " Making the same changes again is safe. In the last attempt: %s")
            .formatted(sink, failure.getMessage()),
        failure);
  }

  private void commitBatch(List<Committable.BatchResult> parts) {
    if (parts.isEmpty()) {
      return;
    }
    // In the same order every time, so that a repeat reports the same partitions as published.
    List<TaskResult> results =
        parts.stream()
            .map(Committable.BatchResult::result)
            .sorted(Comparator.comparingInt(TaskResult::task))
            .toList();
    BatchWrite write = new BatchWrite(service, sink.spec());
    try {
      if (restarted) {
        write.commitAgain(parts.get(0).handle(), results);
      } else {
        write.commit(parts.get(0).handle(), results);
      }
    } catch (OutcomeUnknownException | PublishedException e) {
      // A restart commits the same results again. That can mend a failed request, but it cannot
      // mend wrong rows.
      throw isMismatch(e) ? Restarts.end(e) : e;
    } catch (MaxComputeException e) {
      // Its retries are spent and its staging table is gone; a restart would only hide this error.
      throw Restarts.end(e);
    }
  }

  private static Throwable firstOwn(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof MaxComputeException || cause == null ? failure : firstOwn(cause);
  }

  /**
   * Whether the commit found wrong rows. Only that failure is a PublishedException with no cause of
   * another kind.
   */
  private static boolean isMismatch(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof PublishedException && (cause == null || isMismatch(cause));
  }

  private static <C extends Committable> Stream<C> ofKind(List<Committable> all, Class<C> kind) {
    return all.stream().filter(kind::isInstance).map(kind::cast);
  }
}
