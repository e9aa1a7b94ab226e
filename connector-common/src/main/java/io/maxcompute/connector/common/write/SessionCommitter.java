package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits upload sessions. The service commits every finished block and takes no list, so the list
 * is checked before and after. Only a session's status counts as evidence, never the reply to a
 * commit, which makes committing again safe.
 *
 * <p>A failure is an {@link OutcomeUnknownException}, a {@link PublishedException}, or else one
 * after which the session has published nothing.
 */
public final class SessionCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(SessionCommitter.class);

  private final MaxCompute service;

  public SessionCommitter(MaxCompute service) {
    this.service = service;
  }

  /** Commits a session that no one else can have committed. */
  public void commit(PendingSession pending) {
    commit(pending, service.uploads().status(pending.session(), true));
  }

  /**
   * Commits a session from a checkpoint, which an earlier run may have committed. One that has
   * expired or is forgotten stops the job, unless {@code sink.unknown-session=skip}.
   */
  public void commitCheckpointed(PendingSession pending) {
    String fate;
    try {
      UploadStatus status = service.uploads().status(pending.session(), true);
      if (status.isOpen() || status.isCommitting() || status.isCommitted()) {
        commit(pending, status);
        return;
      }
      fate = "its status is '" + status.state() + "'";
    } catch (ServiceException e) {
      if (!e.isNotFound() && !e.hasCode("StatusConflict")) {
        throw e;
      }
      fate = "the service answers " + e.code();
    }
    onUnknownFate(service.settings(), pending, fate);
  }

  /** Applies {@code sink.unknown-session} to a checkpointed session that has ended unseen. */
  public static void onUnknownFate(Settings settings, Object pending, String fate) {
    String facts =
        pending
            + " is in the checkpoint, but "
            + fate
            + ". Sessions last 24 hours, and the service cannot tell whether this one was committed before it ended,"
            + " so its rows may be missing from the table.";
    if (settings.get(Options.UNKNOWN_SESSION) == Options.OnLoss.FAIL) {
      throw new OutcomeUnknownException(
          "Cannot restore the write: "
              + facts
              + " Check the table, then restore with sink.unknown-session=skip. After a completed"
              + " stop-with-savepoint everything was committed, and skipping is safe.",
          null);
    }
    LOG.warn("Skipping a session: {}", facts);
  }

  /** Fails unless the session holds exactly the reported blocks. */
  void verify(PendingSession pending, UploadStatus status) {
    Optional<String> difference = difference(pending, status);
    if (difference.isPresent()) {
      throw new MaxComputeException(
          "Cannot commit "
              + pending
              + ": "
              + difference.get()
              + ". An abandoned attempt at a task probably finished late. Run the job again.");
    }
  }

  void commit(PendingSession pending, UploadStatus before) {
    UploadStatus status = before;
    Backoff backoff = service.http().backoff();
    // Once a request goes unanswered it may land at any later time, so the doubt stays.
    boolean unanswered = false;
    boolean inDoubt = false;
    try {
      while (!status.isCommitted()) {
        if (status.isOpen()) {
          verify(pending, status);
          inDoubt = true;
          ServiceException refusal = requestCommit(pending);
          if (refusal != null
              && !refusal.mayHaveTakenEffect()
              && !refusal.hasCode("StatusConflict")
              && !unanswered) {
            inDoubt = false;
            backoff.pause(refusal);
          } else {
            unanswered |= refusal == null || refusal.code().isEmpty();
            status = service.uploads().status(pending.session(), true);
            if (!status.isOpen()) {
              continue;
            }
            inDoubt = unanswered;
            if (refusal == null) {
              awaitChange(pending, status, backoff);
            } else {
              backoff.pause(refusal);
            }
          }
        } else if (status.isCommitting()) {
          inDoubt = true;
          awaitChange(pending, status, backoff);
        } else {
          inDoubt |= status.state().equals("critical");
          throw new MaxComputeException(
              "Cannot commit "
                  + pending
                  + ": its status is '"
                  + status.state()
                  + "'. A session lasts 24 hours. Run the job again.");
        }
        status = service.uploads().status(pending.session(), true);
      }
    } catch (MaxComputeException e) {
      throw inDoubt ? unknown(pending, e) : e;
    }
    Optional<String> difference = difference(pending, status);
    if (difference.isPresent()) {
      throw new PublishedException(
          "Committed "
              + pending
              + " with other rows than the job wrote: "
              + difference.get()
              + ". An abandoned attempt at a task finished during the commit. The rows are visible;"
              + " overwrite them, with sink.mode=staged to rule this out.",
          null);
    }
  }

  private @Nullable ServiceException requestCommit(PendingSession pending) {
    try {
      service.uploads().requestCommit(pending.session());
      return null;
    } catch (ServiceException e) {
      return e;
    }
  }

  private static void awaitChange(PendingSession pending, UploadStatus status, Backoff backoff) {
    if (backoff.isOver()) {
      throw new MaxComputeException(
          "Its status is still '" + status.state() + "' after 'retry.timeout'.");
    }
    backoff.poll("commit " + pending);
  }

  private static OutcomeUnknownException unknown(
      PendingSession pending, MaxComputeException cause) {
    return new OutcomeUnknownException(
        "Cannot confirm the commit of "
            + pending
            + ": outcome unknown. Either all of its rows are published or none is; check the table before"
            + " running the job again. "
            + cause.getMessage(),
        cause);
  }

  private static Optional<String> difference(PendingSession pending, UploadStatus status) {
    Map<Integer, UploadStatus.Block> listed = new HashMap<>(status.blocks());
    List<String> differences = new ArrayList<>();
    for (BlockReceipt receipt : pending.blocks()) {
      UploadStatus.Block block = listed.remove(receipt.id());
      if (block == null ? receipt.rows() > 0 : !receipt.matches(block)) {
        String found =
            block == null ? "is missing" : "holds " + block.rows() + " rows of another upload";
        differences.add(
            "block " + receipt.id() + " should hold " + receipt.rows() + " rows but " + found);
      }
    }
    listed.forEach(
        (id, block) -> {
          if (block.rows() > 0) {
            differences.add("block " + id + " should be empty but holds " + block.rows() + " rows");
          }
        });
    return differences.isEmpty() ? Optional.empty() : Optional.of(Listing.of(differences));
  }
}
