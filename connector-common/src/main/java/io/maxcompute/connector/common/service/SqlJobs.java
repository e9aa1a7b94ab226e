package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs SQL in the service, at most once unless the statement says that it is repeatable. */
public final class SqlJobs {
  private static final Logger LOG = LoggerFactory.getLogger(SqlJobs.class);
  private static final Duration FIRST_REPORT = Duration.ofSeconds(10);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);

  /** A job that was queued this shortly before its stop cannot have been compiled and run. */
  private static final Duration TOO_SHORT_TO_RUN = Duration.ofSeconds(5);

  /**
   * How an instance ended.
   *
   * @param reason why it did not succeed
   * @param neverRan whether it is known to have been stopped in the queue
   */
  private record FinalStatus(String status, String reason, boolean neverRan) {}

  private final MaxCompute service;
  private final ServiceClient http;
  private final Duration firstReport;

  SqlJobs(MaxCompute service) {
    this(service, FIRST_REPORT);
  }

  SqlJobs(MaxCompute service, Duration firstReport) {
    this.service = service;
    this.firstReport = firstReport;
    http = service.http();
  }

  /** Runs a user's query. Anything else is refused before it reaches the service. */
  public Instance query(String sql) {
    return runAsWritten(new Statement("run the query", QueryText.check(sql)).repeatable());
  }

  /** Runs a user's statement of any kind, at most once. */
  public Instance execute(@Nullable String sql) {
    return runAsWritten(
        new Statement("run the statement", QueryText.single(sql == null ? "" : sql)));
  }

  /** A name without a schema is in that of the settings. */
  private Instance runAsWritten(Statement statement) {
    http.settings()
        .find(Options.SCHEMA)
        .ifPresent(
            schema ->
                statement
                    .set(Statement.SCHEMA_SYNTAX, "true")
                    .set(Statement.ALLOW_SCHEMA_SYNTAX, "true")
                    .set("odps.default.schema", schema));
    return run(statement);
  }

  /** Submits the statement and waits for it, as {@link #await} does. */
  public Instance run(Statement statement) {
    SqlSubmission submission = new SqlSubmission(service, statement);
    Instance instance = submission.submit();
    LOG.info("Running SQL to {}, as {}. {}", statement.action, instance, instance.logviewHint());
    boolean mayRunTwice = submission.wasResubmitted() && !statement.repeatable;
    try {
      await(statement, instance);
    } catch (SqlFailedException e) {
      if (mayRunTwice) {
        requireOnlyInstance(statement, instance);
      }
      throw e;
    }
    if (mayRunTwice) {
      requireOnlyInstance(statement, instance);
    }
    return instance;
  }

  /**
   * Returns once the statement has succeeded, and stops it if the wait ends first. When that stop
   * comes too late for a statement that is not repeatable, this returns although the work was
   * cancelled: the change is made, and the caller must finish it or say so.
   *
   * @throws SqlFailedException if it failed, or was stopped before it ran
   * @throws OutcomeUnknownException if it is not repeatable and may have run, or may still run
   */
  public void await(Statement statement, Instance instance) {
    Instances instances = new Instances(http, statement);
    FinalStatus finalStatus;
    try {
      waitForEnd(statement, instances, instance);
      finalStatus = finalStatus(instances, instance, false);
    } catch (MaxComputeException e) {
      finalStatus = stop(statement, instance, e);
      if (finalStatus.neverRan()) {
        throw SqlFailedException.stoppedInQueue(statement.action, instance, e);
      }
    }
    if (finalStatus.status().equalsIgnoreCase("Success")) {
      return;
    }
    SqlFailedException failure =
        SqlFailedException.failed(statement.action, instance, finalStatus.reason());
    // Nothing says that a stop which arrives during a job's commit undoes the commit.
    throw finalStatus.status().equalsIgnoreCase("Failed") || statement.repeatable
        ? failure
        : new OutcomeUnknownException(
            ("Cannot %s: outcome unknown, because %s was stopped while it ran, perhaps just after"
                    + " its change. It runs no more. Look at the table before running this again. %s")
                .formatted(statement.action, instance, instance.logviewHint()),
            failure);
  }

  /** Looks for an earlier submission, for as long as a new one can take to be listed. */
  public Optional<Instance> find(Statement statement) {
    return new Instances(http, statement).find();
  }

  /** The failure for a statement that may have run, or may still run. */
  static MaxComputeException inDoubt(Statement statement, String facts, MaxComputeException cause) {
    return statement.repeatable
        ? cause
        : new OutcomeUnknownException(
            ("Cannot %s: outcome unknown, because %s. Look for job %s in the project's job list"
                    + " before running this again. %s")
                .formatted(statement.action, facts, statement.jobName, cause.getMessage()),
            cause);
  }

  private void waitForEnd(Statement statement, Instances instances, Instance instance) {
    long start = System.nanoTime();
    Duration nextReport = firstReport;
    Backoff waits = http.backoff();
    while (!instances.hasEnded(instance)) {
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (waited.compareTo(nextReport) >= 0) {
        LOG.info(
            "Still waiting after {} s for SQL to {}: the task of {} is {}. {}",
            waited.toSeconds(),
            statement.action,
            instance,
            instances.taskStatus(instance),
            instance.logviewHint());
        nextReport = waited.plus(waited.compareTo(LONGEST_SILENCE) < 0 ? waited : LONGEST_SILENCE);
      }
      waits.poll(statement.action);
    }
  }

  /** Stops an instance whose wait has ended, and learns how far it got if that matters. */
  private FinalStatus stop(Statement statement, Instance instance, MaxComputeException why) {
    List<FinalStatus> found = new ArrayList<>();
    service.cleanUp(
        "stop " + instance,
        brief -> {
          if (statement.repeatable) {
            new Instances(brief.http(), statement).stop(instance);
          } else {
            brief.sql().stopAndWait(statement, instance).ifPresent(found::add);
          }
        });
    return found.stream()
        .findFirst()
        .orElseThrow(() -> inDoubt(statement, "it was running as " + instance, why));
  }

  private Optional<FinalStatus> stopAndWait(Statement statement, Instance instance) {
    Instances instances = new Instances(http, statement);
    long start = System.nanoTime();
    boolean queued = false;
    try {
      queued = instances.taskStatus(instance).equalsIgnoreCase("Waiting");
    } catch (ServiceException e) {
      LOG.warn("Could not tell whether {} has begun. {}", instance, e.getMessage());
    }
    try {
      instances.stop(instance);
    } catch (ServiceException e) {
      if (!instances.hasEnded(instance)) {
        throw e;
      }
    }
    queued &= System.nanoTime() - start < TOO_SHORT_TO_RUN.toNanos();
    for (Backoff waits = http.backoff(); !instances.hasEnded(instance); ) {
      if (waits.isOver()) {
        return Optional.empty();
      }
      waits.poll(statement.action);
    }
    return Optional.of(finalStatus(instances, instance, queued));
  }

  private static FinalStatus finalStatus(
      Instances instances, Instance instance, boolean stoppedInQueue) {
    String status = instances.taskStatus(instance);
    String reason = "its status is " + status;
    if (!status.equalsIgnoreCase("Success")) {
      try {
        reason = instances.result(instance).orElse(reason);
      } catch (ServiceException e) {
        LOG.warn("Could not fetch why {} failed. {}", instance, e.getMessage());
      }
    }
    return new FinalStatus(status, reason, stoppedInQueue && status.equalsIgnoreCase("Cancelled"));
  }

  /** Catches a server that does not know the Guid, and so ran a repeated submission again. */
  private void requireOnlyInstance(Statement statement, Instance instance) {
    List<Instance> others = new ArrayList<>();
    service.cleanUp(
        "check that job " + statement.jobName + " ran only once",
        brief -> others.addAll(new Instances(brief.http(), statement).listed()));
    others.remove(instance);
    if (!others.isEmpty()) {
      throw new OutcomeUnknownException(
          ("Cannot %s: outcome unknown, because the service started it twice after a lost reply,"
                  + " as %s and as %s. Look at both jobs, and for repeated rows in the table.")
              .formatted(statement.action, others.get(0), instance),
          null);
    }
  }
}
