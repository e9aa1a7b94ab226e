package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's full name, in lower case: the service ignores case. */
public final class TableId implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_]{1,128}");

  private final String project;
  private final @Nullable String schema;
  private final String name;

  public TableId(String project, @Nullable String schema, String name) {
    this.project = checkName("project", project);
    this.schema = schema == null ? null : checkName("schema", schema);
    this.name = checkName("table", name);
  }

  /** The table that the {@code table} option names. */
  public static TableId of(Settings settings) {
    return parse(settings.get(Options.TABLE), settings);
  }

  /**
   * Parses {@code t}, {@code project.t} or {@code project.schema.t}; the settings give the rest.
   */
  public static TableId parse(String text, Settings settings) {
    String[] parts = text.split("\\.", -1);
    for (int i = 0; i < parts.length; i++) {
      parts[i] = parts[i].strip().replaceAll("^`(.*)`$", "$1");
    }
    String schema = settings.find(Options.SCHEMA).orElse(null);
    return switch (parts.length) {
      case 1 -> new TableId(settings.get(Options.PROJECT), schema, parts[0]);
      case 2 -> new TableId(parts[0], schema, parts[1]);
      case 3 -> new TableId(parts[0], parts[1], parts[2]);
      default ->
          throw new MaxComputeException(
              "Cannot use '" + text + "' as a table: write t, project.t or project.schema.t");
    };
  }

  /** Whether a project, schema or table could have this name. */
  public static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  /** Returns the name in lower case, or fails if no {@code kind} can have it. */
  public static String checkName(String kind, String name) {
    if (!isName(name)) {
      throw new MaxComputeException(
          "Cannot use '"
              + name
              + "' as a "
              + kind
              + " name: it must be 1 to 128 letters, digits and underscores");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  public String project() {
    return project;
  }

  public @Nullable String schema() {
    return schema;
  }

  public String name() {
    return name;
  }

  /** Another table of the same project and schema. */
  public TableId sibling(String otherName) {
    return new TableId(project, schema, otherName);
  }

  /** A unique name in the same project and schema, made from this table's name and the purpose. */
  public TableId temporarySibling(String purpose) {
    String unique = UUID.randomUUID().toString().replace("-", "").substring(12);
    String owner = name.replaceAll("[^a-z0-9_]", "");
    return sibling(
        "tmp_" + purpose + "_" + owner.substring(0, Math.min(owner.length(), 24)) + "_" + unique);
  }

  public String toSql() {
    return Sql.name(project)
        + (schema == null ? "" : "." + Sql.name(schema))
        + "."
        + Sql.name(name);
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(project);
    out.writeUTF(schema == null ? "" : schema);
    out.writeUTF(name);
  }

  public static TableId read(DataInput in) throws IOException {
    String project = in.readUTF();
    String schema = in.readUTF();
    return new TableId(project, schema.isEmpty() ? null : schema, in.readUTF());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof TableId that
        && project.equals(that.project)
        && Objects.equals(schema, that.schema)
        && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return Objects.hash(project, schema, name);
  }

  @Override
  public String toString() {
    return project + (schema == null ? "" : "." + schema) + "." + name;
  }
}
