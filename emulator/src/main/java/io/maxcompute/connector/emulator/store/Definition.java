package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What DDL says about a table. */
public final class Definition {
  /** The kinds of table, by the names that the API gives them. */
  public enum Type {
    MANAGED_TABLE,
    VIRTUAL_VIEW,
    MATERIALIZED_VIEW,
    EXTERNAL_TABLE
  }

  public Type type = Type.MANAGED_TABLE;

  /** Replaced, never changed, since sessions keep the list that they began with. */
  public List<Field> columns = List.of();

  /** The columns of each earlier version of the schema; the first is version 1. */
  public final List<List<Field>> earlierColumns = new ArrayList<>();

  /** How often columns have been dropped, which moves the others. */
  public int columnDrops;

  public List<Field> partitionColumns = List.of();
  public List<String> primaryKey = List.of();

  /** The generated columns, by name. */
  public final Map<String, Generator> generators = new LinkedHashMap<>();

  public String comment = "";
  public long lifecycleDays = -1;
  public final Map<String, String> properties = new LinkedHashMap<>();

  /** {@code hash}, {@code range} or empty. */
  public String clusterType = "";

  public List<String> clusterColumns = List.of();

  /** Each column's order, {@code asc} or {@code desc}. */
  public final Map<String, String> sortColumns = new LinkedHashMap<>();

  public int buckets;
  public String viewText = "";

  /** The project and the settings that the view's text was written for. */
  public String viewProject = "";

  public Map<String, String> viewSettings = Map.of();

  public String location = "";

  public int schemaVersion() {
    return earlierColumns.size() + 1;
  }

  public boolean isView() {
    return type == Type.VIRTUAL_VIEW || type == Type.MATERIALIZED_VIEW;
  }

  public boolean isTransactional() {
    return Boolean.parseBoolean(properties.get("transactional"));
  }

  public boolean isDelta() {
    return !primaryKey.isEmpty();
  }

  /** What derives the one partition column of an auto-partitioned table; otherwise null. */
  public @Nullable Generator autoPartition() {
    return partitionColumns.size() == 1 ? generators.get(partitionColumns.get(0).name()) : null;
  }

  public boolean allowsPartialUpdates() {
    return Boolean.parseBoolean(properties.get("acid.partial.fields.update.enable"));
  }

  public List<Field> allColumns() {
    return Stream.concat(columns.stream(), partitionColumns.stream()).toList();
  }

  public List<Integer> keyPositions() {
    return primaryKey.stream().map(name -> Field.indexOf(columns, name)).toList();
  }
}
