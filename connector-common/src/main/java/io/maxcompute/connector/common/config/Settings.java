package io.maxcompute.connector.common.config;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The checked values of all options, resolved where the job is planned and shipped to its tasks.
 * They hold secrets, so they never go into a checkpoint.
 */
public final class Settings implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TreeMap<String, String> values;
  private final TreeMap<String, Level> levels;

  /** Tells a task's JVM, on arrival, which endpoints the planning JVM has reached. */
  @SuppressWarnings("unused")
  private final ReachedEndpoints reached = new ReachedEndpoints();

  private final TunnelRoutes routes;

  Settings(Map<String, String> values, Map<String, Level> levels) {
    this(values, levels, new TunnelRoutes());
  }

  private Settings(Map<String, String> values, Map<String, Level> levels, TunnelRoutes routes) {
    this.routes = routes;
    this.values = new TreeMap<>(values);
    this.levels = new TreeMap<>(levels);
  }

  /** Resolves one map of options over the config file and the environment. */
  public static Settings of(Map<String, String> options) {
    return builder().add(options).build();
  }

  public static SettingsBuilder builder() {
    return new SettingsBuilder();
  }

  /** The value or the default; fails for an option that has neither. */
  public <T> T get(Option<T> option) {
    return find(option).orElseThrow(() -> missing(option));
  }

  public <T> Optional<T> find(Option<T> option) {
    return Optional.ofNullable(values.getOrDefault(option.key(), option.defaultText()))
        .map(option::parse);
  }

  /** Whether the user gave a value, in any of the places. */
  public boolean isSet(Option<?> option) {
    return values.containsKey(option.key());
  }

  /**
   * Whether the value was not asked for by name: it comes from a catalog, a session, the config
   * file or the environment, or from nowhere.
   */
  public boolean isDefault(Option<?> option) {
    return level(option.key()) == Level.DEFAULT;
  }

  /**
   * The settings of one read or write. An option that would do nothing there is refused if it was
   * given for it, and left out if it is only a default.
   */
  public Settings forOperation(FrontEnd frontEnd, Operation operation) {
    Settings kept = this;
    for (Option<?> option : Options.all()) {
      Scope scope =
          Optional.ofNullable(values.get(option.key()))
              .flatMap(text -> option.excludedBy(text, frontEnd, operation))
              .orElse(null);
      if (scope != null) {
        boolean refused =
            switch (level(option.key())) {
              case STATEMENT -> true;
              case TABLE -> !scope.servesOtherUses(frontEnd, operation);
              case DEFAULT -> false;
            };
        if (refused) {
          throw scope.refusal(option, frontEnd, operation);
        }
        kept = kept.without(option);
      }
    }
    return kept;
  }

  public TunnelRoutes routes() {
    return routes;
  }

  Level level(String key) {
    return levels.getOrDefault(key, Level.DEFAULT);
  }

  public Settings with(Option<?> option, String text) {
    option.parse(text);
    Settings copy = new Settings(values, levels, routes);
    copy.values.put(option.key(), text);
    copy.levels.put(option.key(), Level.STATEMENT);
    return copy;
  }

  public Settings without(Option<?> option) {
    Settings copy = new Settings(values, levels, routes);
    copy.values.remove(option.key());
    copy.levels.remove(option.key());
    return copy;
  }

  /** The user's MaxCompute SQL settings, without their prefix. */
  public Map<String, String> sqlSettings() {
    Map<String, String> settings = new TreeMap<>();
    values.forEach(
        (key, value) -> {
          if (key.startsWith(Options.SQL_PREFIX)) {
            settings.put(key.substring(Options.SQL_PREFIX.length()), value);
          }
        });
    return settings;
  }

  /** The given values by their declared keys, secrets included. */
  public Map<String, String> toMap() {
    return Collections.unmodifiableMap(values);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Settings that && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    Map<String, String> shown = new TreeMap<>(values);
    shown.replaceAll(
        (key, value) ->
            Options.isSecret(key) || key.startsWith(Options.SQL_PREFIX) ? "***" : value);
    return shown.toString();
  }

  private static OptionException missing(Option<?> option) {
    String variable = option.environmentVariable();
    return new OptionException(
        "Option '"
            + option.key()
            + "' is missing. Set it"
            + (variable == null ? "." : ", or the environment variable " + variable + "."));
  }
}
