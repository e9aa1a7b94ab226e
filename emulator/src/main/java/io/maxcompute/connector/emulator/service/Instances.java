package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.emulator.fault.Injection;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.service.SqlInstance.Status;
import io.maxcompute.connector.emulator.sql.Outcome;
import io.maxcompute.connector.emulator.sql.Relation;
import io.maxcompute.connector.emulator.sql.Session;
import io.maxcompute.connector.emulator.store.Catalog;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.w3c.dom.Element;

/**
 * SQL instances. Each has ended by the time its submission is answered, unless a fault holds it.
 */
final class Instances {
  static final int MAX_LIMITED_ROWS = 10_000;

  private static final DateTimeFormatter ID_TIME =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmssSSS", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern DATE_RANGE = Pattern.compile("(\\d{0,18}):(\\d{0,18})");

  private final Catalog catalog;
  private final Map<String, SqlInstance> instances = new LinkedHashMap<>();
  private final Map<List<String>, SqlInstance> byGuid = new HashMap<>();

  Instances(Catalog catalog) {
    this.catalog = catalog;
  }

  /** The SQL in a job, for the log; a malformed job is refused later. */
  static String statement(byte[] job) {
    try {
      return Xml.text(Xml.parse(job), "Job", "Tasks", "SQL", "Query");
    } catch (ServiceError e) {
      return "";
    }
  }

  Reply submit(Call call) {
    Element job = Xml.parse(call.body());
    List<Element> tasks = Xml.find(job, "Job", "Tasks", "SQL");
    if (tasks.size() != 1) {
      List<String> kinds =
          Xml.find(job, "Job", "Tasks").stream()
              .flatMap(all -> Xml.children(all).stream())
              .map(Element::getTagName)
              .toList();
      throw ServiceError.unsupported("jobs other than one SQL task: " + kinds);
    }
    Element task = tasks.get(0);
    String project = call.route().project();
    SqlInstance instance =
        new SqlInstance(
            ID_TIME.format(catalog.clock.now()) + "g" + UUID.randomUUID().toString().substring(24),
            Xml.text(job, "Job", "Name"),
            Xml.text(task, "Name"),
            Xml.text(task, "Query"),
            new Session(catalog, project, call.user(), settings(task), false));
    Injection faults = call.faults().forInstance();
    instance.queued = faults != null;
    synchronized (catalog) {
      catalog.project(project);
      SqlInstance first = instanceForGuid(Xml.text(job, "Job", "Guid"), instance);
      if (first != instance) {
        return created(call, first);
      }
      instances.put(instance.id, instance);
    }

    if (faults == null) {
      instance.run(null);
    } else {
      Thread thread = new Thread(() -> instance.run(faults), "emulator-instance");
      thread.setDaemon(true);
      thread.start();
    }
    return created(call, instance);
  }

  /**
   * Returns the earlier instance with this Guid if it is still remembered. Otherwise it remembers
   * the new one.
   */
  private SqlInstance instanceForGuid(String guid, SqlInstance instance) {
    Duration memory = catalog.behaviour.guidMemory();
    return guid.isEmpty()
        ? instance
        : byGuid.merge(
            List.of(instance.session.project(), instance.session.user(), guid),
            instance,
            (first, next) ->
                !memory.isZero() && first.started.plus(memory).isAfter(next.started)
                    ? first
                    : next);
  }

  private static Reply created(Call call, SqlInstance instance) {
    String location = "http://" + call.authority() + call.exchange().path() + "/" + instance.id;
    return Reply.empty(201).with("Location", location);
  }

  Reply get(Call call) {
    SqlInstance instance = find(call);
    Xml xml = new Xml("Instance");
    Set<String> params = new HashSet<>(call.exchange().params().keySet());
    params.removeAll(Set.of("curr_project", "curr_schema", "instancestatus", "taskname"));
    if (params.isEmpty()) {
      xml.add("Status", status(instance));
    } else if (call.has("taskstatus")) {
      task(instance, xml.add("Status", status(instance)));
    } else if (call.has("result")) {
      String text = Base64.getEncoder().encodeToString(ResultText.of(instance.outcome));
      task(instance, xml).add("Result", text, "Transform", "Base64", "Format", "text");
    } else if (call.has("source")) {
      xml = new Xml("Job").add("Name", instance.jobName).add("Priority", 9);
      xml.open("Tasks").open("SQL").add("Name", instance.taskName).add("Query", instance.sql);
      JsonObject settings = new JsonObject();
      instance.session.settings().forEach(settings::addProperty);
      xml.open("Config").open("Property").add("Name", "settings").add("Value", settings);
    } else if (call.has("instanceprogress")) {
      xml = progress(instance);
    } else if (call.has("instancesummary")) {
      return Reply.json(200, summary(instance));
    } else if (call.has("instancedetail")) {
      return Reply.json(200, new JsonObject());
    } else {
      throw ServiceError.unsupported("the instance's " + params);
    }
    return xml.reply(200)
        .with("x-odps-owner", instance.session.user())
        .with("x-odps-start-time", Xml.date(instance.started))
        .with("x-odps-end-time", instance.isRunning() ? "" : Xml.date(instance.ended));
  }

  Reply stop(Call call) {
    SqlInstance instance = find(call);
    if (!instance.isRunning()) {
      throw new ServiceError(409, "InvalidStateSetting", "The instance has already terminated");
    }
    instance.end(Status.Cancelled, Outcome.of(""));
    return Reply.empty(200);
  }

  Reply list(Call call) {
    Xml xml = new Xml("Instances");
    for (SqlInstance instance : instances.values()) {
      if (isListed(instance, call)) {
        xml.open("Instance").add("Name", instance.id).add("Owner", instance.session.user());
        times(instance, xml).add("Status", status(instance)).close();
      }
    }
    return xml.add("Marker", "").reply(200);
  }

  SqlInstance find(Call call) {
    SqlInstance instance = instances.get(call.route().instance());
    if (instance == null || !instance.session.project().equals(call.route().project())) {
      throw new ServiceError(404, "NoSuchObject", "Instance not found: " + call.route().instance());
    }
    return instance;
  }

  List<SqlRun> runs() {
    synchronized (catalog) {
      return instances.values().stream()
          .map(
              i ->
                  new SqlRun(
                      i.id,
                      i.jobName,
                      i.sql,
                      i.session.settings(),
                      i.status.name(),
                      i.outcome.text()))
          .toList();
    }
  }

  private boolean isListed(SqlInstance instance, Call call) {
    Matcher range = DATE_RANGE.matcher(call.has("daterange") ? call.param("daterange") : ":");
    if (!range.matches()) {
      throw ServiceError.invalid("Invalid daterange: " + call.param("daterange"));
    }
    long second = instance.started.getEpochSecond();
    Instant listed = instance.started.plus(catalog.behaviour.instanceListingDelay());
    return instance.session.project().equals(call.route().project())
        && !listed.isAfter(catalog.clock.now())
        && (range.group(1).isEmpty() || second >= Long.parseLong(range.group(1)))
        && (range.group(2).isEmpty() || second < Long.parseLong(range.group(2)))
        && (!call.has("jobname") || instance.jobName.equals(call.param("jobname")))
        && (!call.has("status") || status(instance).equalsIgnoreCase(call.param("status")))
        && (call.param("onlyowner").equals("no") || instance.session.user().equals(call.user()));
  }

  private static String status(SqlInstance instance) {
    return instance.isRunning() ? "Running" : "Terminated";
  }

  private static Xml task(SqlInstance instance, Xml xml) {
    xml.open("Tasks").open("Task", "Type", "SQL").add("Name", instance.taskName);
    return times(instance, xml)
        .add("Status", instance.isRunning() && instance.queued ? "Waiting" : instance.status);
  }

  private static Xml times(SqlInstance instance, Xml xml) {
    xml.add("StartTime", instance.started);
    return instance.isRunning() ? xml : xml.add("EndTime", instance.ended);
  }

  /** Every statement is one stage with one worker. */
  private static Xml progress(SqlInstance instance) {
    int running = instance.isRunning() ? 1 : 0;
    Relation result = instance.outcome.rows();
    return new Xml("Progress")
        .open("Stage", "ID", "M1_job_0")
        .add("Status", instance.status == Status.Success ? "Terminated" : instance.status)
        .add("BackupWorkers", 0)
        .add("TerminatedWorkers", 1 - running)
        .add("RunningWorkers", running)
        .add("TotalWorkers", 1)
        .add("InputRecords", 0)
        .add("OutputRecords", result == null ? 0 : result.rows().count())
        .add("FinishedPercentage", instance.status == Status.Success ? 100 : 0);
  }

  private static JsonObject summary(SqlInstance instance) {
    JsonObject json = new JsonObject();
    if (!instance.isRunning()) {
      JsonObject summary = new JsonObject();
      summary.addProperty(
          "Summary",
          "Job run time: %s s"
              .formatted(Duration.between(instance.started, instance.ended).toSeconds()));
      summary.addProperty("JsonSummary", "{}");
      json.add("Instance", summary);
    }
    return json;
  }

  private static Map<String, String> settings(Element task) {
    Map<String, String> settings = new TreeMap<>();
    for (Element property : Xml.find(task, "Config", "Property")) {
      if (Xml.text(property, "Name").equals("settings")) {
        JsonParser.parseString(Xml.text(property, "Value"))
            .getAsJsonObject()
            .entrySet()
            .forEach(entry -> settings.put(entry.getKey(), entry.getValue().getAsString()));
      }
    }
    return Collections.unmodifiableMap(settings);
  }
}
