package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Xml;
import io.maxcompute.connector.common.table.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one level of names between a catalog and its tables: the schemas of the configured project
 * where it has schemas, and projects otherwise. Keep the object, since it remembers which.
 *
 * <p>A user with grants only on tables may not ask which it is. A name then means the project of
 * that name, and a schema only where there is no such project.
 */
public final class Namespaces {
  private static final Logger LOG = LoggerFactory.getLogger(Namespaces.class);

  private enum NameKind {
    PROJECTS,
    SCHEMAS,
    UNKNOWN
  }

  private final ServiceClient http;
  private final Map<String, Namespace> resolved = new ConcurrentHashMap<>();
  private volatile @Nullable NameKind nameKind;

  Namespaces(ServiceClient http) {
    this.http = http;
  }

  /** Whether names are known to mean schemas. */
  public boolean areSchemas() {
    return nameKind() == NameKind.SCHEMAS;
  }

  /** The name that holds unqualified tables. */
  public String defaultName() {
    return areSchemas() ? http.settings().find(Options.SCHEMA).orElse("default") : project();
  }

  public Namespace resolve(String name) {
    return switch (nameKind()) {
      case SCHEMAS -> new Namespace(project(), TableId.checkName("schema", name));
      case PROJECTS -> new Namespace(TableId.checkName("project", name), null);
      case UNKNOWN ->
          resolved.computeIfAbsent(TableId.checkName("project", name), this::projectOrElseSchema);
    };
  }

  /** The schemas, or the configured project. Other projects can be used though not listed. */
  public List<String> list() {
    return areSchemas() ? schemas() : List.of(project());
  }

  /**
   * Fails for a user without a grant on the project. Use it before a change, and {@link #mayExist}
   * otherwise.
   */
  public boolean exists(String name) {
    if (!TableId.isName(name)) {
      return false;
    }
    try {
      if (resolve(name).schema() != null) {
        return schemas().stream().anyMatch(name::equalsIgnoreCase);
      }
      projectProperties(resolve(name).project());
      return true;
    } catch (ServiceException e) {
      if (e.isNotFound() && !areSchemas() && !name.equalsIgnoreCase(project())) {
        return false;
      }
      throw e;
    }
  }

  /** As {@link #exists}, but true if the user lacks the grant to find out. */
  public boolean mayExist(String name) {
    try {
      return exists(name);
    } catch (ServiceException e) {
      if (e.isDenied()) {
        return true;
      }
      throw e;
    }
  }

  /** Creates a schema. */
  public void create(String name, @Nullable String comment) {
    String schema = schemaToChange("create", name);
    Call call =
        Call.api("create schema " + resolve(name), "POST", "projects", project(), "schemas")
            .xml(
                "<Schema>"
                    + Xml.leaf("Name", schema)
                    + (comment == null ? "" : Xml.leaf("Description", comment))
                    + "</Schema>");
    change(call, name, true);
  }

  /** Drops an empty schema. */
  public void drop(String name) {
    String schema = schemaToChange("drop", name);
    change(
        Call.api(
            "drop schema " + resolve(name), "DELETE", "projects", project(), "schemas", schema),
        name,
        false);
  }

  public Map<String, String> projectProperties(String project) {
    return http.send(
        Call.api("describe project " + project, "GET", "projects", project),
        reply -> {
          Map<String, String> properties = new HashMap<>();
          for (Xml property : reply.xml().expect("Project").children("Properties", "Property")) {
            properties.put(property.text("Name"), property.text("Value"));
          }
          return properties;
        });
  }

  private NameKind nameKind() {
    NameKind known = nameKind;
    if (known == null) {
      // With the option 'schema', names are schemas. Ignoring it would send writes to another
      // table.
      known = http.settings().isSet(Options.SCHEMA) ? NameKind.SCHEMAS : askProject();
      nameKind = known;
    }
    return known;
  }

  private NameKind askProject() {
    try {
      String enabled = projectProperties(project()).get("odps.schema.model.enabled");
      return Boolean.parseBoolean(enabled) ? NameKind.SCHEMAS : NameKind.PROJECTS;
    } catch (ServiceException e) {
      if (!e.isDenied()) {
        throw e;
      }
      LOG.warn(
          "Cannot tell whether project {} has schemas, so a name means a project where there is"
              + " one of that name. If it has schemas, set the option 'schema'. {}",
          project(),
          e.getMessage());
      return NameKind.UNKNOWN;
    }
  }

  private Namespace projectOrElseSchema(String name) {
    try {
      if (!name.equals(project())) {
        projectProperties(name);
      }
    } catch (ServiceException e) {
      if (e.isNotFound()) {
        return new Namespace(project(), name);
      }
      if (!e.isDenied()) {
        throw e;
      }
    }
    return new Namespace(name, null);
  }

  private List<String> schemas() {
    Call call =
        Call.api(
            "list the schemas of project " + project(), "GET", "projects", project(), "schemas");
    return Paging.all(http, call, "Schema", (schema, reply) -> schema.text("Name"));
  }

  private void change(Call call, String name, boolean existsAfter) {
    try {
      http.send(call, reply -> true);
    } catch (ServiceException e) {
      // A repeat after a lost reply is refused although the first try worked.
      if (e.isDenied() || exists(name) != existsAfter) {
        throw e;
      }
    }
  }

  private String schemaToChange(String verb, String name) {
    if (nameKind() == NameKind.UNKNOWN) {
      throw new MaxComputeException(
          ("Cannot %s '%s': you may not describe project %s, so the name may mean a project. If"
                  + " the project has schemas, set the option 'schema'.")
              .formatted(verb, name, project()));
    }
    if (!areSchemas()) {
      throw new MaxComputeException(
          "Cannot %s '%s': project %s has no schemas, so the name means a project. Manage projects in the MaxCompute console."
              .formatted(verb, name, project()));
    }
    return TableId.checkName("schema", name);
  }

  private String project() {
    return TableId.checkName("project", http.settings().get(Options.PROJECT));
  }

  /** The most bytes in one value, for rows that are checked before there is a session to tell. */
  public long maxFieldSize(String project) {
    try {
      String kilobytes = projectProperties(project).get("odps.sql.cfile2.field.maxsize");
      return kilobytes == null || !kilobytes.matches("\\d{1,9}")
          ? Uploads.DEFAULT_MAX_FIELD_SIZE
          : Long.parseLong(kilobytes) * 1024;
    } catch (ServiceException e) {
      if (!e.isDenied()) {
        throw e;
      }
      return Uploads.DEFAULT_MAX_FIELD_SIZE;
    }
  }
}
