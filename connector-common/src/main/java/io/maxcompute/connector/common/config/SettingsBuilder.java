package io.maxcompute.connector.common.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Merges layers of options. An earlier layer wins; the config file and the environment come last.
 */
public final class SettingsBuilder {
  private static final List<String> KEY_PARTS =
      List.of(
          Options.ACCESS_KEY_ID.key(),
          Options.ACCESS_KEY_SECRET.key(),
          Options.SECURITY_TOKEN.key());

  private final List<Map<String, String>> layers = new ArrayList<>();
  private final List<String> engineKeys = new ArrayList<>();
  private Map<String, String> environment = System.getenv();

  SettingsBuilder() {}

  /** Adds a layer below those added before. */
  public SettingsBuilder add(Map<String, String> options) {
    layers.add(options);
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
    layers.forEach(layer -> mergeBelow(merged, declaredKeys(layer)));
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
    return new Settings(merged);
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
    if (Spelling.isClose(Spelling.fold(key), "overwrite")) {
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
