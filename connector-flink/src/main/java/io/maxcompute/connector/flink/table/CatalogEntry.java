package io.maxcompute.connector.flink.table;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;

/** A catalog's table. Flink asks for a new one each time that a statement mentions the table. */
final class CatalogEntry implements CatalogTable {
  /**
   * Options that carry their catalog, since Flink passes on nothing else when it loads a compiled
   * plan's sink.
   */
  static final class LinkedOptions extends AbstractMap<String, String> {
    final CatalogLink catalog;
    final Map<String, String> declared;
    private final Map<String, String> values;

    LinkedOptions(CatalogLink catalog, Map<String, String> declared, Map<String, String> values) {
      this.declared = declared;
      this.catalog = catalog;
      this.values = Collections.unmodifiableMap(new TreeMap<>(values));
    }

    @Override
    public Set<Map.Entry<String, String>> entrySet() {
      return values.entrySet();
    }
  }

  private final CatalogTable definition;
  private LinkedOptions options;

  CatalogEntry(CatalogLink catalog, CatalogTable definition) {
    this.definition = definition;
    options = new LinkedOptions(catalog, definition.getOptions(), definition.getOptions());
  }

  /** Before 2.1, Flink compiles the original into a plan, so the original takes the hints too. */
  @Override
  public CatalogTable copy(Map<String, String> changed) {
    CatalogEntry copy = new CatalogEntry(options.catalog, definition);
    copy.options = new LinkedOptions(options.catalog, options.declared, changed);
    if (PlannerStack.isApplyingHints()) {
      options = copy.options;
    }
    return copy;
  }

  @Override
  public CatalogBaseTable copy() {
    return copy(options);
  }

  @Override
  public Map<String, String> getOptions() {
    return options;
  }

  @Override
  public Schema getUnresolvedSchema() {
    return definition.getUnresolvedSchema();
  }

  @Override
  public boolean isPartitioned() {
    return definition.isPartitioned();
  }

  @Override
  public List<String> getPartitionKeys() {
    return definition.getPartitionKeys();
  }

  /**
   * This keeps Flink from sharing one scan among the INSERTs of a statement set that differ in
   * their times.
   */
  @Override
  public Optional<Long> getSnapshot() {
    return definition.getSnapshot();
  }

  @Override
  public String getComment() {
    return definition.getComment();
  }

  @Override
  public Optional<String> getDescription() {
    return definition.getDescription();
  }

  @Override
  public Optional<String> getDetailedDescription() {
    return definition.getDetailedDescription();
  }
}
