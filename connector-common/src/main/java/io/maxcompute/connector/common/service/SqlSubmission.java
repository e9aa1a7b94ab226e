package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts one instance of a statement, through refusals and lost replies.
 *
 * <p>Two things keep a second try from starting a second instance. The service remembers a job's
 * Guid, for a time that is not documented, and it lists a job by name, after a delay that is not
 * documented either. So each further try follows a look-up, and the tries end soon.
 */
final class SqlSubmission {
  private static final Logger LOG = LoggerFactory.getLogger(SqlSubmission.class);

  /** The vendor's clients repeat a submission for as long. */
  private static final Duration RESUBMIT_FOR = Duration.ofMinutes(3);

  private final MaxCompute service;
  private final ServiceClient http;
  private final Statement statement;
  private final Instances instances;

  /** The failure of the first try that the service may have accepted. */
  private @Nullable MaxComputeException firstUnanswered;

  private long firstUnansweredAt;
  private boolean resubmitted;

  SqlSubmission(MaxCompute service, Statement statement) {
    this.service = service;
    this.statement = statement;
    http = service.http();
    instances = new Instances(http, statement);
  }

  /** The statement's instance. After a cancellation it is returned so that it can be stopped. */
  Instance submit() {
    Call call = instances.submission();
    try {
      return tryUntilAccepted(call);
    } catch (MaxComputeException e) {
      if (firstUnanswered == null) {
        throw e;
      }
      return findOrFail(e);
    }
  }

  /** Whether a try was sent after one that may have been accepted. */
  boolean wasResubmitted() {
    return resubmitted;
  }

  private Instance tryUntilAccepted(Call call) {
    Backoff backoff = http.backoff();
    while (true) {
      http.checkCancelled(statement.action);
      try {
        resubmitted = firstUnanswered != null;
        return instances.submitOnce(call);
      } catch (ServiceException e) {
        if (e.mayHaveTakenEffect()) {
          noteUnanswered(e);
        }
        backoff.pause(e);
        Optional<Instance> accepted = firstUnanswered == null ? Optional.empty() : lookUp();
        if (accepted.isPresent()) {
          return accepted.get();
        }
        if (isTooLateToResubmit()) {
          throw e;
        }
      } catch (MaxComputeException cancelled) {
        noteUnanswered(cancelled);
        throw cancelled;
      }
    }
  }

  private void noteUnanswered(MaxComputeException failure) {
    if (firstUnanswered == null) {
      firstUnanswered = failure;
      firstUnansweredAt = System.nanoTime();
    }
  }

  private boolean isTooLateToResubmit() {
    return firstUnanswered != null
        && !statement.repeatable
        && System.nanoTime() - firstUnansweredAt > RESUBMIT_FOR.toNanos();
  }

  private Optional<Instance> lookUp() {
    try {
      return instances.listed().stream().findFirst();
    } catch (ServiceException e) {
      // Listing needs a grant on the project. Without it, the Guid alone prevents a second run.
      LOG.warn("Could not check whether the job was accepted. {}", e.getMessage());
      return Optional.empty();
    }
  }

  private Instance findOrFail(MaxComputeException failure) {
    List<Instance> found = new ArrayList<>();
    service.cleanUp(
        "look up job " + statement.jobName,
        brief -> {
          Instances jobs = new Instances(brief.http(), statement);
          found.addAll(statement.repeatable ? jobs.listed() : jobs.find().stream().toList());
        });
    return found.stream()
        .findFirst()
        .orElseThrow(
            () ->
                SqlJobs.inDoubt(
                    statement,
                    "its submission got no answer, and it could not be found by name",
                    failure));
  }
}
