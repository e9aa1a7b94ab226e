package io.maxcompute.connector.common.service;

import com.google.gson.Gson;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.Xml;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The API's requests about the instances of one statement. */
final class Instances {
  private static final int MAX_SQL_BYTES = 2 << 20;

  /** How long a submitted job may take to show in the listing. */
  private static final Duration LISTING_LAG = Duration.ofSeconds(30);

  /** Longer than an upload session lasts, so that a restarted commit still finds its job. */
  private static final Duration LOOK_BACK = Duration.ofHours(25);

  private final ServiceClient http;
  private final Statement statement;
  private final String project;

  Instances(ServiceClient http, Statement statement) {
    this.http = http;
    this.statement = statement;
    project = http.settings().get(Options.PROJECT);
  }

  /** A submission that starts one instance however often it is sent, thanks to its Guid. */
  Call submission() {
    if (statement.sql.getBytes(StandardCharsets.UTF_8).length > MAX_SQL_BYTES) {
      throw new MaxComputeException(
          "Cannot %s: the SQL is longer than the service's 2 MB. Split the work."
              .formatted(statement.action));
    }
    Map<String, String> settings = statement.settings(http.settings().sqlSettings());
    String job =
        "<Instance><Job>"
            + Xml.leaf("Name", statement.jobName)
            + "<Priority>9</Priority>"
            + Xml.leaf("Guid", UUID.randomUUID().toString())
            + "<Tasks><SQL>"
            + Xml.leaf("Name", statement.jobName)
            + "<Config><Property><Name>settings</Name>"
            + Xml.leaf("Value", new Gson().toJson(settings))
            + "</Property><Property><Name>type</Name><Value>sql</Value></Property></Config>"
            + Xml.leaf("Query", statement.sql + "\n;")
            + "</SQL></Tasks></Job></Instance>";
    return Call.api(statement.action, "POST", "projects", project, "instances")
        .xml(job)
        .retriedOnConflict();
  }

  Instance submitOnce(Call submission) {
    return http.sendOnce(submission, this::submitted);
  }

  /** The instances that bear the statement's name. A new one may not be listed yet. */
  List<Instance> listed() {
    Call call =
        Call.api("look up job " + statement.jobName, "GET", "projects", project, "instances")
            .param("jobname", statement.jobName)
            .param("onlyowner", "yes")
            .param("daterange", Instant.now().minus(LOOK_BACK).getEpochSecond() + ":");
    // A server might ignore the filter, so the task's name, which is the job's, is checked too.
    return Paging.all(
            http, call, "Instance", (entry, reply) -> new Instance(project, entry.text("Name")))
        .stream()
        .filter(instance -> task(instance, "taskstatus").text("Name").equals(statement.jobName))
        .toList();
  }

  /** Looks for an instance, for as long as a new one can take to be listed. */
  Optional<Instance> find() {
    Duration timeout = http.settings().get(Options.RETRY_TIMEOUT);
    Backoff waits = http.backoff(timeout.compareTo(LISTING_LAG) < 0 ? timeout : LISTING_LAG);
    List<Instance> found = listed();
    while (found.isEmpty() && !waits.isOver()) {
      waits.poll(statement.action);
      found = listed();
    }
    return found.stream().findFirst();
  }

  boolean hasEnded(Instance instance) {
    return http.send(
        call(statement.action, "GET", instance),
        reply -> {
          String status = reply.xml().text("Status");
          if (status.isEmpty()) {
            throw new IllegalArgumentException("the status is missing");
          }
          return status.equals("Terminated");
        });
  }

  /** Waiting, Running, Success, Failed, Suspended or Cancelled. */
  String taskStatus(Instance instance) {
    return task(instance, "taskstatus").text("Status");
  }

  /** What the task reported, which for a failed one is its error. */
  Optional<String> result(Instance instance) {
    return task(instance, "result").children("Result").stream()
        .map(
            result ->
                result.attribute("Transform").equals("Base64")
                    ? new String(
                        Base64.getMimeDecoder().decode(result.text()), StandardCharsets.UTF_8)
                    : result.text())
        .filter(text -> !text.isBlank())
        .findFirst();
  }

  /** Asks for a stop, which takes effect later. An instance that has ended refuses it. */
  void stop(Instance instance) {
    http.send(
        call("stop " + instance, "PUT", instance)
            .xml("<Instance><Status>Terminated</Status></Instance>"),
        reply -> true);
  }

  private Instance submitted(Reply reply) {
    String location = String.valueOf(reply.header("Location"));
    if (!location.contains("/")) {
      throw new IllegalArgumentException("the Location header is missing");
    }
    return new Instance(project, location.substring(location.lastIndexOf('/') + 1));
  }

  private Xml task(Instance instance, String view) {
    return http.send(
        call(statement.action, "GET", instance).flag(view),
        reply -> {
          List<Xml> tasks = reply.xml().children("Tasks", "Task");
          if (tasks.isEmpty()
              || (view.equals("taskstatus") && tasks.get(0).text("Status").isEmpty())) {
            throw new IllegalArgumentException("no task is described");
          }
          return tasks.get(0);
        });
  }

  private static Call call(String action, String method, Instance instance) {
    return Call.api(action, method, "projects", instance.project(), "instances", instance.id());
  }
}
