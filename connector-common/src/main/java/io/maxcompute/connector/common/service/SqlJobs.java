package io.maxcompute.connector.common.service;

import com.google.gson.Gson;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Xml;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs SQL in the service, at most once unless the statement says that it is repeatable. */
public final class SqlJobs {
  private static final Logger LOG = LoggerFactory.getLogger(SqlJobs.class);
  private static final int MAX_SQL_BYTES = 2 << 20;

  /** How long a submitted job may take to show in the listing. */
  private static final Duration LISTING_LAG = Duration.ofSeconds(30);

  /** Longer than an upload session lasts, so that a restarted commit still finds its job. */
  private static final Duration LOOK_BACK = Duration.ofHours(25);

  private final MaxCompute service;
  private final ServiceClient http;

  SqlJobs(MaxCompute service) {
    this.service = service;
    http = service.http();
  }

  /** Runs a user's query. Anything else is refused before it reaches the service. */
  public Instance query(String sql) {
    Statement statement = new Statement("run the query", QueryText.check(sql)).repeatable();
    http.settings()
        .find(Options.SCHEMA)
        .ifPresent(schema -> statement.withSchemas().set("odps.default.schema", schema));
    // In the user's own SQL, the user's settings outrank ours.
    statement.settings.putAll(http.settings().sqlSettings());
    return run(statement);
  }

  /**
   * Returns once the statement has succeeded.
   *
   * @throws OutcomeUnknownException if it is not repeatable and may have run, or may still run
   */
  public Instance run(Statement statement) {
    Instance instance = submit(statement);
    LOG.info("Running SQL to {}, as {}. {}", statement.action, instance, logviewHint(instance));
    await(statement, instance);
    return instance;
  }

  /** Waits for a submitted statement, and stops it if the wait ends first. */
  public void await(Statement statement, Instance instance) {
    String status;
    try {
      Backoff waits = http.backoff();
      Call call = call(statement.action, "GET", instance);
      while (!http.send(call, reply -> required(reply.xml().text("Status"))).equals("Terminated")) {
        waits.poll(statement.action);
      }
      status = tasks(statement.action, instance, "taskstatus").get(0).text("Status");
    } catch (MaxComputeException e) {
      service.cleanUp("stop " + instance, brief -> brief.sql().stop(instance));
      throw statement.repeatable ? e : unknown(statement, "it was running as " + instance, e);
    }
    if (!status.equalsIgnoreCase("Success")) {
      throw new SqlFailedException(
          statement.action, instance, failureReason(statement, instance, status));
    }
  }

  /** Looks for an earlier submission, for as long as a new one can take to be listed. */
  public Optional<Instance> find(Statement statement) {
    Duration patience = http.settings().get(Options.RETRY_TIMEOUT);
    Backoff waits = http.backoff(patience.compareTo(LISTING_LAG) < 0 ? patience : LISTING_LAG);
    Optional<Instance> found = listed(statement);
    while (found.isEmpty() && !waits.isOver()) {
      waits.poll(statement.action);
      found = listed(statement);
    }
    return found;
  }

  static String logviewHint(Instance instance) {
    return "For its Logview, run 'wait " + instance.id() + ";' in odpscmd.";
  }

  private Instance submit(Statement statement) {
    if (statement.sql.getBytes(StandardCharsets.UTF_8).length > MAX_SQL_BYTES) {
      throw new MaxComputeException(
          "Cannot "
              + statement.action
              + ": the SQL is longer than the service's 2 MB. Split the work.");
    }
    Call call =
        Call.api(statement.action, "POST", "projects", project(), "instances").xml(job(statement));
    Backoff backoff = http.backoff();
    while (true) {
      http.checkCancelled(statement.action);
      try {
        return http.sendOnce(call, this::submitted);
      } catch (ServiceException e) {
        if (e.mayHaveTakenEffect()) {
          Optional<Instance> accepted = settle(statement, e);
          if (accepted.isPresent()) {
            return accepted.get();
          }
        }
        backoff.pause(e);
      } catch (MaxComputeException cancelled) {
        service.cleanUp(
            "stop job " + statement.jobName,
            brief -> brief.sql().listed(statement).ifPresent(brief.sql()::stop));
        throw statement.repeatable
            ? cancelled
            : unknown(statement, "it was being submitted", cancelled);
      }
    }
  }

  private Optional<Instance> settle(Statement statement, ServiceException doubt) {
    if (statement.repeatable) {
      return listed(statement);
    }
    try {
      Optional<Instance> found = find(statement);
      if (found.isPresent()) {
        return found;
      }
    } catch (MaxComputeException e) {
      doubt.addSuppressed(e);
    }
    throw unknown(
        statement, "its submission got no answer, and it could not be found by name", doubt);
  }

  private Optional<Instance> listed(Statement statement) {
    Call call =
        Call.api("look up job " + statement.jobName, "GET", "projects", project(), "instances")
            .param("jobname", statement.jobName)
            .param("onlyowner", "yes")
            .param("daterange", Instant.now().minus(LOOK_BACK).getEpochSecond() + ":");
    // The task bears the job's name too, so a server that ignores the filter cannot mislead us.
    return Paging.all(
            http, call, "Instance", (entry, reply) -> new Instance(project(), entry.text("Name")))
        .stream()
        .filter(
            instance ->
                tasks(statement.action, instance, "taskstatus")
                    .get(0)
                    .text("Name")
                    .equals(statement.jobName))
        .findFirst();
  }

  private String job(Statement statement) {
    Map<String, String> settings = new TreeMap<>(http.settings().sqlSettings());
    settings.putAll(statement.settings);
    return "<Instance><Job>"
        + Xml.leaf("Name", statement.jobName)
        + "<Priority>9</Priority><Tasks><SQL>"
        + Xml.leaf("Name", statement.jobName)
        + "<Config><Property><Name>settings</Name>"
        + Xml.leaf("Value", new Gson().toJson(settings))
        + "</Property><Property><Name>type</Name><Value>sql</Value></Property></Config>"
        + Xml.leaf("Query", statement.sql + "\n;")
        + "</SQL></Tasks></Job></Instance>";
  }

  private Instance submitted(Reply reply) {
    String location = String.valueOf(reply.header("Location"));
    if (!location.contains("/")) {
      throw new IllegalArgumentException("the Location header is missing");
    }
    return new Instance(project(), location.substring(location.lastIndexOf('/') + 1));
  }

  private String failureReason(Statement statement, Instance instance, String status) {
    try {
      for (Xml result : tasks(statement.action, instance, "result").get(0).children("Result")) {
        String text =
            result.attribute("Transform").equals("Base64")
                ? new String(Base64.getMimeDecoder().decode(result.text()), StandardCharsets.UTF_8)
                : result.text();
        if (!text.isBlank()) {
          return text;
        }
      }
    } catch (ServiceException e) {
      LOG.warn("Could not fetch why {} failed. {}", instance, e.getMessage());
    }
    return "its status is " + status;
  }

  private List<Xml> tasks(String action, Instance instance, String view) {
    return http.send(
        call(action, "GET", instance).flag(view),
        reply -> {
          List<Xml> tasks = reply.xml().children("Tasks", "Task");
          if (tasks.isEmpty()
              || (view.equals("taskstatus") && tasks.get(0).text("Status").isEmpty())) {
            throw new IllegalArgumentException("no task is described");
          }
          return tasks;
        });
  }

  private void stop(Instance instance) {
    http.send(
        call("stop " + instance, "PUT", instance)
            .xml("<Instance><Status>Terminated</Status></Instance>"),
        reply -> true);
  }

  private String project() {
    return http.settings().get(Options.PROJECT);
  }

  private static Call call(String action, String method, Instance instance) {
    return Call.api(action, method, "projects", instance.project(), "instances", instance.id());
  }

  private static String required(String status) {
    if (status.isEmpty()) {
      throw new IllegalArgumentException("the status is missing");
    }
    return status;
  }

  private static OutcomeUnknownException unknown(
      Statement statement, String facts, Exception cause) {
    return new OutcomeUnknownException(
        "Cannot "
            + statement.action
            + ": outcome unknown, because "
            + facts
            + ". Look for job "
            + statement.jobName
            + " in the project's job list before running this again. "
            + cause.getMessage(),
        cause);
  }
}
