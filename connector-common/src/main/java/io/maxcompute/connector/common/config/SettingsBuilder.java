package io.maxcompute.connector.common.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Merges layers of options. An earlier layer wins; the config file and the environment come last.
 */
public final class SettingsBuilder {
  private static final List<String> KEY_PARTS =
      List.of(
          Options.ACCESS_KEY_ID.key(),
          Options.ACCESS_KEY_SECRET.key(),
          Options.SECURITY_TOKEN.key());
  private static final Pattern CREDENTIAL =
      Pattern.compile("(?i)access|secret|token|password|credential");

  private record Layer(Map<String, String> options, Function<String, Level> levels) {}

  private final List<Layer> layers = new ArrayList<>();
  private final List<String> engineKeys = new ArrayList<>();
  private Map<String, String> environment = System.getenv();

  SettingsBuilder() {}

  /** Adds the options of one read or write, below the layers added before. */
  public SettingsBuilder add(Map<String, String> options) {
    return add(new Layer(options, key -> Level.STATEMENT));
  }

  /** Adds settings that were built before. Each value still counts as given where it was given. */
  public SettingsBuilder add(Settings settings) {
    return add(new Layer(settings.toMap(), settings::level));
  }

  /** Adds the options of a table's definition, which serve both its reads and its writes. */
  public SettingsBuilder addTable(Map<String, String> options) {
    return add(new Layer(options, key -> Level.TABLE));
  }

  /** Adds the options of a catalog or a session. They are never refused for an operation. */
  public SettingsBuilder addDefaults(Map<String, String> options) {
    return add(new Layer(options, key -> Level.DEFAULT));
  }

  private SettingsBuilder add(Layer layer) {
    layers.add(layer);
    return this;
  }

  /** Lets keys pass that the engine adds or reads itself. One that ends in '.' is a prefix. */
  public SettingsBuilder allow(Collection<String> keys) {
    engineKeys.addAll(keys);
    return this;
  }

  public SettingsBuilder environment(Map<String, String> variables) {
    environment = variables;
    return this;
  }

  public Settings build() {
    Map<String, String> merged = new HashMap<>();
    Map<String, Level> levels = new HashMap<>();
    for (Layer layer : layers) {
      mergeBelow(merged, declaredKeys(layer.options()));
      merged.keySet().forEach(key -> levels.computeIfAbsent(key, layer.levels()));
    }
    String file = merged.get(Options.CONFIG_FILE.key());
    if (file != null) {
      mergeBelow(merged, ConfigFile.load(file.strip()).options());
    }
    mergeBelow(merged, environmentLayer());
    for (Option<?> option : Options.all()) {
      String text = merged.get(option.key());
      if (text != null) {
        option.parse(text);
      }
    }
    if (merged.containsKey(Options.TABLE.key()) && merged.containsKey(Options.QUERY.key())) {
      throw new OptionException("Options 'table' and 'query' exclude each other. Give one.");
    }
    merged.keySet().forEach(SettingsBuilder::refuseSecretAsSqlSetting);
    return new Settings(merged, levels);
  }

  /** SQL settings are stored with every job, where other members of the project can read them. */
  private static void refuseSecretAsSqlSetting(String key) {
    if (key.startsWith(Options.SQL_PREFIX)) {
      String name = key.substring(Options.SQL_PREFIX.length());
      Option<?> meant = Options.find(name).or(() -> VendorKeys.replacement(name)).orElse(null);
      if (meant != null && meant.isSecret()) {
        throw new OptionException(
            "Cannot use '%s' as a SQL setting: that would send the secret with every job. Give it as the option '%s'."
                .formatted(name, meant));
      }
    }
  }

  /** Never pairs one account's key id with the secret or token of another layer's account. */
  private static void mergeBelow(Map<String, String> merged, Map<String, String> layer) {
    String provider = Options.CREDENTIALS_PROVIDER.key();
    String id = merged.get(Options.ACCESS_KEY_ID.key());
    String layerId = layer.get(Options.ACCESS_KEY_ID.key());
    boolean otherAccount = id != null && layerId != null && !id.strip().equals(layerId.strip());
    boolean providerAbove = merged.containsKey(provider);
    layer.forEach(
        (key, value) -> {
          boolean outranked =
              KEY_PARTS.contains(key)
                  ? otherAccount || providerAbove
                  : key.equals(provider) && id != null;
          if (!outranked) {
            merged.putIfAbsent(key, value);
          }
        });
  }

  private Map<String, String> declaredKeys(Map<String, String> layer) {
    Map<String, String> declared = new HashMap<>();
    layer.forEach(
        (key, value) -> {
          String name = Options.find(key).map(Option::key).orElse(null);
          if (name == null && startsWith(key, Options.SQL_PREFIX)) {
            name = Options.SQL_PREFIX + key.substring(Options.SQL_PREFIX.length());
          }
          if (name == null && !isEngineKey(key)) {
            throw unknown(key);
          }
          if (name != null && value != null) {
            String earlier = declared.put(name, value);
            if (earlier != null && !earlier.equals(value)) {
              throw new OptionException(
                  "Option '" + name + "' is given twice, spelt differently. Keep one.");
            }
          }
        });
    return declared;
  }

  private boolean isEngineKey(String key) {
    return engineKeys.stream()
        .anyMatch(
            known -> known.endsWith(".") ? startsWith(key, known) : key.equalsIgnoreCase(known));
  }

  private OptionException unknown(String key) {
    String hint;
    Optional<Option<?>> replacement = VendorKeys.replacement(key);
    if (replacement.isPresent()) {
      hint =
          " That is a key of the vendor's connectors. Here it is '%s'."
              .formatted(replacement.get());
    } else if (CREDENTIAL.matcher(key).find() && startsWith(key, "odps.")) {
      hint = " Credentials are given as " + KEY_PARTS + ".";
    } else if (Spelling.isClose(Spelling.fold(key), "overwrite")) {
      hint =
          " Did you mean 'overwrite'? That is no option but a mode: use mode(\"overwrite\") or INSERT OVERWRITE.";
    } else if (startsWith(key, "odps.")) {
      hint = " For a MaxCompute SQL setting, write '" + Options.SQL_PREFIX + key + "'.";
    } else {
      List<String> known = new ArrayList<>(Options.all().stream().map(Option::key).toList());
      engineKeys.stream().filter(engineKey -> !engineKey.endsWith(".")).forEach(known::add);
      hint = Spelling.hint(key, known);
      hint = hint.isEmpty() ? " The options are: " + String.join(", ", known) + "." : hint;
    }
    return new OptionException("Unknown option '" + key + "'." + hint);
  }

  private Map<String, String> environmentLayer() {
    Map<String, String> layer = new HashMap<>();
    for (Option<?> option : Options.all()) {
      String variable = option.environmentVariable();
      String value = variable == null ? null : environment.get(variable);
      if (value != null && !value.isBlank()) {
        layer.put(option.key(), value);
      }
    }
    return layer;
  }

  private static boolean startsWith(String key, String prefix) {
    return key.toLowerCase(Locale.ROOT).startsWith(prefix.toLowerCase(Locale.ROOT));
  }
}
