package io.maxcompute.connector.common.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.FollowUp;
import io.maxcompute.connector.common.write.PublishedException;
import io.maxcompute.connector.common.write.Publishing;
import io.maxcompute.connector.common.write.SessionCommitter;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Commits upsert sessions, in any JVM, given only their ids. Sessions of one partition must be
 * committed in the order of their flushes. Committing one again changes nothing.
 */
public final class UpsertCommitter implements AutoCloseable {
  private final MaxCompute service;
  private final UpsertCalls calls;
  private final KeepAlive keepAlive;

  public UpsertCommitter(MaxCompute service) {
    this.service = service;
    calls = new UpsertCalls(service.http());
    keepAlive = new KeepAlive(service, KeepAlive.INTERVAL);
  }

  /** Keeps sessions alive while they wait for their commit. Safe from any thread. */
  public void keepAlive(Collection<PendingUpsert> sessions) {
    sessions.forEach(keepAlive::add);
  }

  /**
   * Commits a batch job's or micro-batch's sessions one by one, then adds its done markers.
   *
   * @throws OutcomeUnknownException if the first session's fate is unknown
   * @throws PublishedException if it failed after some were published. After any other failure,
   *     none was.
   */
  public void commit(UpsertSpec spec, List<PendingUpsert> sessions) {
    keepAlive(sessions);
    Set<PartitionSpec> partitions = new HashSet<>(partitions(sessions));
    if (spec.write().dynamicColumns().isEmpty()) {
      partitions.add(spec.write().fixed());
    }
    FollowUp followUp = new FollowUp(service, spec.write(), partitions);
    Publishing.sayingWhatWasPublished(
        () ->
            Publishing.oneByOne(
                spec.table().id(),
                partitions(sessions),
                i -> commit(sessions.get(i), calls.status(sessions.get(i)))));
    followUp.run();
  }

  /**
   * Commits a session from a checkpoint, which an earlier run may have committed. One that has
   * ended otherwise or is forgotten stops the job, unless {@code sink.unknown-session=skip}.
   */
  public void commitCheckpointed(PendingUpsert session) {
    String fate;
    try {
      UpsertStatus status = calls.status(session);
      if (status.isLive() || status.isCommitted()) {
        commit(session, status);
        return;
      }
      fate = "its status is '" + status.state() + "'";
    } catch (ServiceException e) {
      if (!e.hasCode(UpsertCalls.FORGOTTEN)) {
        throw e;
      }
      fate = "the service answers " + e.code();
    }
    SessionCommitter.onUnknownFate(service.settings(), session, fate);
  }

  /** Discards the sessions that are still open, and never throws. Not for checkpointed ones. */
  public void abort(List<PendingUpsert> sessions) {
    sessions.forEach(keepAlive::remove);
    abort(service, sessions);
  }

  static void abort(MaxCompute service, List<PendingUpsert> sessions) {
    service.cleanUp(
        "abort an upsert session, which stays invisible and expires",
        brief -> sessions.forEach(new UpsertCalls(brief.http())::abort));
  }

  /** Stops keeping sessions alive. Commits and aborts nothing. */
  @Override
  public void close() {
    keepAlive.close();
  }

  private void commit(PendingUpsert session, UpsertStatus before) {
    UpsertStatus status = before;
    Backoff backoff = service.http().backoff();
    // Whether a commit has been accepted, or may be at any later time because it went unanswered.
    boolean underWay = status.isLive() && !status.isOpen();
    boolean mayHaveBegun = underWay;
    try {
      while (status.isLive()) {
        try {
          status = calls.requestCommit(session, status);
          underWay = true;
          mayHaveBegun = true;
          if (status.isLive()) {
            await(session, status, backoff);
          }
        } catch (ServiceException e) {
          underWay |= e.mayHaveTakenEffect() && e.code().isEmpty();
          mayHaveBegun |= e.mayHaveTakenEffect();
          status = calls.status(session);
          if (status.isOpen()) {
            mayHaveBegun = underWay;
          }
          if (status.isOpen() && e.status() != UpsertCalls.SLOT_MOVED) {
            backoff.pause(e);
          } else if (status.isLive()) {
            mayHaveBegun |= !status.isOpen();
            await(session, status, backoff);
          }
        }
      }
    } catch (MaxComputeException e) {
      if (!mayHaveBegun) {
        throw e;
      }
      // The service forgets finished sessions. This one was alive a moment ago, and asked to
      // commit.
      if (!(e instanceof ServiceException refusal && refusal.hasCode(UpsertCalls.FORGOTTEN))) {
        throw unknown(session, String.valueOf(e.getMessage()), e);
      }
      return;
    } finally {
      keepAlive.remove(session);
    }
    if (!status.isCommitted()) {
      String problem =
          "Its status is '"
              + status.state()
              + "'. A session lasts 24 hours, and conflicts with another job's on its partition.";
      throw status.state().equals("critical") || (mayHaveBegun && !status.state().equals("aborted"))
          ? unknown(session, problem, null)
          : new MaxComputeException(
              "Cannot commit " + session + ". " + problem + " Run the job again.");
    }
  }

  private static void await(PendingUpsert session, UpsertStatus status, Backoff backoff) {
    if (backoff.isOver()) {
      throw new MaxComputeException(
          "The status of " + session + " is still '" + status.state() + "' after 'retry.timeout'.");
    }
    backoff.poll("commit " + session);
  }

  private static OutcomeUnknownException unknown(
      PendingUpsert session, String problem, @Nullable Throwable cause) {
    return new OutcomeUnknownException(
        "Cannot confirm the commit of "
            + session
            + ": outcome unknown. Either all of its changes are published or none is; making the same changes again is safe. "
            + problem,
        cause);
  }

  private static List<PartitionSpec> partitions(List<PendingUpsert> sessions) {
    return sessions.stream().map(session -> session.target().partition()).toList();
  }
}
