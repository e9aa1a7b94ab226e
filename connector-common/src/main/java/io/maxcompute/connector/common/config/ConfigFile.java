package io.maxcompute.connector.common.config;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * An {@code odps_config.ini}. It is shared with other tools, so keys unknown to us are left alone.
 */
public final class ConfigFile {
  private static final String SQL_SETTING = "set.";

  private final Map<String, String> entries = new HashMap<>();

  private ConfigFile(Properties properties) {
    for (String key : properties.stringPropertyNames()) {
      String value = properties.getProperty(key).strip();
      // The vendor's template ships with every key present and empty.
      if (!value.isEmpty()) {
        entries.put(key, value);
      }
    }
  }

  public static ConfigFile load(String path) {
    String expanded =
        path.startsWith("~/") ? System.getProperty("user.home") + path.substring(1) : path;
    try {
      String text = new String(Files.readAllBytes(Path.of(expanded)), StandardCharsets.UTF_8);
      Properties properties = new Properties();
      properties.load(new StringReader(text.replace("\uFEFF", "")));
      return new ConfigFile(properties);
    } catch (IOException | IllegalArgumentException e) {
      throw new OptionException(
          "Cannot read the config file "
              + path
              + ": "
              + e
              + ". It must be a properties file on the machine that plans the job.");
    }
  }

  /** Every entry that has a value, under the file's own key. */
  public Map<String, String> entries() {
    return Map.copyOf(entries);
  }

  Map<String, String> options() {
    Map<String, String> options = new HashMap<>();
    for (Option<?> option : Options.all()) {
      String value = entries.get(option.configFileKey());
      if (value != null) {
        options.put(option.key(), value);
      }
    }
    entries.forEach(
        (key, value) -> {
          if (key.startsWith(SQL_SETTING)) {
            options.put(Options.SQL_PREFIX + key.substring(SQL_SETTING.length()), value);
          }
        });
    // In odpscmd this key chooses the quota that runs SQL, and never a Tunnel quota.
    String quota = entries.get("quota_name");
    if (quota != null && !quota.equalsIgnoreCase("default")) {
      options.putIfAbsent(Options.SQL_PREFIX + "odps.task.wlm.quota", quota);
    }
    if ("chain".equalsIgnoreCase(entries.get("account_provider"))) {
      options.put(Options.CREDENTIALS_PROVIDER.key(), "chain");
    }
    return options;
  }
}
