package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.config.SettingsBuilder;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.BuiltFor;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** The options of one mention of a table, by where they come from. Flink hands them over mixed. */
final class TableOptions {
  static final List<ConfigOption<?>> FLINK_OPTIONS =
      Stream.concat(
              Stream.<ConfigOption<?>>of(
                  FactoryUtil.CONNECTOR,
                  FactoryUtil.SINK_PARALLELISM,
                  FactoryUtil.SOURCE_PARALLELISM,
                  WatermarkedTableSource.PUSHDOWN),
              LookupCaching.OPTIONS.stream())
          .toList();

  // Flink plans a statement on one thread, and each value is set just before it is needed.
  private static final ThreadLocal<Map<ObjectIdentifier, Map<String, String>>> DECLARED =
      ThreadLocal.withInitial(Map::of);
  private static final ThreadLocal<WeakReference<TableOptions>> INSPECTED = new ThreadLocal<>();

  final ObjectIdentifier name;
  final ReadableConfig session;
  final Map<String, String> declared = new TreeMap<>();
  final Map<String, String> hinted = new TreeMap<>();
  final @Nullable CatalogLink catalog;

  private TableOptions(DynamicTableFactory.Context context, @Nullable CatalogLink catalog) {
    BuiltFor.check();
    name = context.getObjectIdentifier();
    session = context.getConfiguration();
    this.catalog = catalog;
    Map<String, String> all = context.getCatalogTable().getOptions();
    Map<String, String> before =
        all instanceof CatalogEntry.LinkedOptions linked
            ? linked.declared
            : noted().getOrDefault(name, all);

    all.forEach(
        (key, value) -> {
          boolean isHint =
              !value.equals(before.get(key))
                  || (catalog != null
                      && !TableDefinitions.describesTable(key)
                      && !key.equals(FactoryUtil.CONNECTOR.key()));
          (isHint ? hinted : declared).put(key, value);
        });
  }

  /** {@code asked} is the catalog whose factory Flink has called, if any. */
  static TableOptions of(DynamicTableFactory.Context context, @Nullable CatalogLink asked) {
    WeakReference<TableOptions> inspected = INSPECTED.get();
    TableOptions merged = inspected == null ? null : inspected.get();
    if (merged != null
        && merged.name.equals(context.getObjectIdentifier())
        && PlannerStack.isMergingScans()) {
      return merged;
    }
    // Flink sometimes asks the catalog for a temporary table that is only named under it.
    if (context.isTemporary()) {
      return new TableOptions(context, null);
    }
    for (Map<String, String> options :
        List.of(context.getCatalogTable().getOptions(), context.getEnrichmentOptions())) {
      if (options instanceof CatalogEntry.LinkedOptions linked) {
        return new TableOptions(context, linked.catalog);
      }
    }
    TableOptions options = new TableOptions(context, asked);
    if (asked == null) {
      options.checkCatalogWasAsked();
    }
    return options;
  }

  static void noteDeclared(ObjectIdentifier table, Map<String, String> options) {
    DECLARED.set(Map.of(table, options));
  }

  /**
   * To merge scans, Flink inspects one of them and then has a new source made. Flink 1.20 leaves
   * the hints out of that call.
   */
  void noteInspected() {
    INSPECTED.set(new WeakReference<>(this));
  }

  boolean isBatch() {
    return session.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
  }

  Configuration all() {
    Map<String, String> all = new HashMap<>(declared);
    all.putAll(hinted);
    return Configuration.fromMap(all);
  }

  /** The settings, which name a table unless they give a query. */
  Settings settings() {

    SettingsBuilder layers =
        Settings.builder()
            .add(hinted)
            .addTable(declared)
            .allow(FLINK_OPTIONS.stream().map(ConfigOption::key).toList())
            .allow(TableDefinitions.OPTIONS);
    if (catalog != null) {
      layers.add(catalog.settings());
    }
    Settings settings = layers.build();
    hinted.keySet().forEach(TableOptions::checkHint);
    if (settings.isSet(Options.TABLE) || settings.isSet(Options.QUERY)) {
      return settings;
    }
    return settings.with(
        Options.TABLE,
        catalog == null
            ? name.getObjectName()
            : catalog.names().apply(name.toObjectPath()).toString());
  }

  /** Refuses hints among Flink's own options, which {@link Settings#forOperation} does not know. */
  void refuseHints(String operation, List<ConfigOption<?>> useless) {
    for (ConfigOption<?> option : useless) {
      if (hinted.containsKey(option.key())) {
        throw new OptionException(
            "Option '%s' does not apply to %s. Leave it out.".formatted(option.key(), operation));
      }
    }
  }

  /**
   * LIKE copies a definition's options to tables outside the catalog, where they create nothing.
   */
  void checkDescribes(@Nullable TableInfo table) {
    Map<String, String> actual = table == null ? Map.of() : TableDefinitions.options(table);
    declared.forEach(
        (key, value) -> {
          if (catalog == null
              && TableDefinitions.describesTable(key)
              && !value.equals(actual.get(key))) {
            throw new OptionException(
                ("Option '%s' of %s disagrees with MaxCompute, and only CREATE TABLE in a MaxCompute"
                        + " catalog applies it. Leave it out, with EXCLUDING OPTIONS after a LIKE.")
                    .formatted(key, name.asSummaryString()));
          }
        });
  }

  /**
   * A compiled plan keeps the hints only of a catalog's tables. For others it may store just the
   * name.
   */
  void checkPlanKeepsHints() {
    boolean kept =
        catalog != null
            && session.get(TableConfigOptions.PLAN_COMPILE_CATALOG_OBJECTS)
                == TableConfigOptions.CatalogPlanCompilation.ALL;
    if (!hinted.isEmpty() && !kept && PlannerStack.isCompilingPlan()) {
      throw new OptionException(
          ("Cannot compile a plan for %s: it would not keep the hint's options %s. Declare them on"
                  + " a temporary table instead.")
              .formatted(name.asSummaryString(), hinted.keySet()));
    }
  }

  /**
   * What {@link DeclaredOptionsProbe} has just seen. That is current only while Flink applies
   * hints.
   */
  private static Map<ObjectIdentifier, Map<String, String>> noted() {
    Map<ObjectIdentifier, Map<String, String>> noted = DECLARED.get();
    DECLARED.remove();
    return PlannerStack.isApplyingHints() ? noted : Map.of();
  }

  private static void checkHint(String key) {
    if (Options.isSecret(key)) {
      throw new OptionException(
          ("Cannot take '%s' from a hint: Flink shows hints in plans, logs and its web UI. Give it"
                  + " to a catalog or a temporary table, or through the environment.")
              .formatted(key));
    }
    if (TableDefinitions.describesTable(key)) {
      throw new OptionException(
          "Cannot take '%s' from a hint: it is part of a table's definition. Give it to CREATE TABLE."
              .formatted(key));
    }
  }

  /** A catalog's table must never fall back on the environment's endpoint and project. */
  private void checkCatalogWasAsked() {
    if (session.get(TableConfigOptions.PLAN_RESTORE_CATALOG_OBJECTS)
            == TableConfigOptions.CatalogPlanRestore.ALL_ENFORCED
        && !declared.containsKey(Options.ENDPOINT.key())
        && !declared.containsKey(Options.CONFIG_FILE.key())
        && PlannerStack.isRestoringSink()) {
      throw new OptionException(
          ("Cannot restore the write to %s: the plan holds no endpoint, and Flink may not ask the"
                  + " catalog. Set 'table.plan.restore.catalog-objects' to ALL.")
              .formatted(name.asSummaryString()));
    }
  }
}
