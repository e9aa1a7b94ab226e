package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Session;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Project;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.w3c.dom.Element;

/** Projects, their schemas, and the way to Tunnel. */
final class Projects {
  private static final String OWNER = "ALIYUN$emulator";

  private final Catalog catalog;
  private final Instant started;

  Projects(Catalog catalog) {
    this.catalog = catalog;
    this.started = catalog.clock.now();
  }

  Reply route(Call call) {
    project(call);
    if (call.has("quota") || call.has("quotaName")) {
      StorageReads.checkQuota(catalog);
    }
    String tunnel =
        Objects.requireNonNullElse(catalog.behaviour.advertisedTunnel(), call.authority());
    return Reply.of(200, "text/plain", tunnel);
  }

  Reply tenant() {
    JsonObject tenant = new JsonObject();
    tenant.addProperty("Name", "emulator");
    tenant.addProperty("TenantId", "1");
    JsonObject parameters = new JsonObject();
    parameters.addProperty(
        Session.SCHEMA_SYNTAX, String.valueOf(catalog.behaviour.schemaSyntaxByDefault()));
    tenant.add("Parameters", parameters);
    JsonObject json = new JsonObject();
    json.add("Tenant", tenant);
    return Reply.json(200, json);
  }

  Reply authorize(Call call) {
    if (!call.has("sign_bearer_token")) {
      throw ServiceError.unsupported("security commands");
    }
    return new Xml("Authorization").add("Result", "emulator-logview-token").reply(200);
  }

  Reply list(Call call) {
    Xml xml = new Xml("Projects");
    for (Project project : catalog.projects()) {
      if (catalog.accounts.mayUse(call.user(), project.name)
          && project.name.startsWith(call.param("name"))) {
        describe(project, xml.open("Project")).close();
      }
    }
    return xml.add("Marker", "").add("MaxItems", 1000).reply(200);
  }

  Reply get(Call call) {
    return dated(describe(project(call), new Xml("Project")));
  }

  Reply listSchemas(Call call) {
    Project project = project(call);
    project.requireSchemas();
    Xml xml = new Xml("Schemas");
    for (String schema : project.schemas.keySet()) {
      if (schema.startsWith(call.param("name"))) {
        describe(project, schema, xml.open("Schema")).close();
      }
    }
    return xml.add("Marker", "").reply(200);
  }

  Reply getSchema(Call call) {
    Project project = project(call);
    project.requireSchemas();
    project.tables(call.route().schema());
    return dated(describe(project, call.route().schema(), new Xml("Schema")));
  }

  Reply createSchema(Call call) {
    Element schema = Xml.parse(call.body());
    project(call)
        .createSchema(
            Xml.text(schema, "Name"), Boolean.parseBoolean(Xml.text(schema, "IfNotExists")));
    return Reply.empty(201);
  }

  Reply dropSchema(Call call) {
    project(call).dropSchema(call.route().schema());
    return Reply.empty(200);
  }

  private Project project(Call call) {
    return catalog.project(call.route().project());
  }

  private Xml describe(Project project, Xml xml) {
    xml.add("Name", project.name)
        .add("Type", "managed")
        .add("Owner", OWNER)
        .add("State", "AVAILABLE");
    xml.add("TenantId", "1").open("Properties");
    new TreeMap<>(
            Map.of(
                "odps.schema.model.enabled",
                project.hasSchemas,
                "odps.sql.allow.fullscan",
                false,
                "odps.sql.timezone",
                "UTC",
                "odps.sql.cfile2.field.maxsize",
                catalog.limits.fieldSize() / 1024,
                "READ_TABLE_MAX_ROW",
                Instances.MAX_LIMITED_ROWS))
        .forEach(
            (name, value) -> xml.open("Property").add("Name", name).add("Value", value).close());
    return xml.close().open("ExtendedProperties").close();
  }

  private static Xml describe(Project project, String schema, Xml xml) {
    return xml.add("Name", schema).add("Project", project.name).add("Owner", OWNER);
  }

  private Reply dated(Xml xml) {
    return xml.reply(200)
        .with("x-odps-owner", OWNER)
        .with("x-odps-creation-time", Xml.date(started))
        .with("Last-Modified", Xml.date(started));
  }
}
