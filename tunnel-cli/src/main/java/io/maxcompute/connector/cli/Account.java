package io.maxcompute.connector.cli;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Invocation;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.config.ConfigFile;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Where to connect and as whom: flags over what a session stored, the config file and the
 * environment.
 */
final class Account {
  private static final Map<Flag, Option<?>> OPTIONS =
      Map.of(
          Flag.ENDPOINT,
          Options.ENDPOINT,
          Flag.PROJECT,
          Options.PROJECT,
          Flag.ACCESS_ID,
          Options.ACCESS_KEY_ID,
          Flag.ACCESS_KEY,
          Options.ACCESS_KEY_SECRET,
          Flag.STS_TOKEN,
          Options.SECURITY_TOKEN,
          Flag.TUNNEL_ENDPOINT,
          Options.TUNNEL_ENDPOINT,
          Flag.QUOTA,
          Options.TUNNEL_QUOTA);

  /** These options are refused, because the command's arguments say what to transfer. */
  private static final List<Option<?>> NOT_OPTIONS =
      List.of(Options.TABLE, Options.QUERY, Options.PARTITION);

  /** Each thread has a writer, and what does not fit its buffer goes to disk. */
  private static final String BUFFER_SIZE = "16MB";

  private static final Pattern PLAIN_SETTING =
      Pattern.compile("(?i)\\s*(true|false|-?\\d{1,5})\\s*");

  private Account() {}

  static Map<String, String> config(Flags flags, Host host) {
    return flags
        .find(Flag.CONFIG)
        .map(file -> ConfigFile.load(host.path(file).toString()).entries())
        .orElse(Map.of());
  }

  /** {@code stored} is what {@link #storable} gave in an earlier run, or empty. */
  static Settings settings(
      Invocation invocation, Flags flags, Map<String, String> stored, Host host) {
    Map<String, String> typed = options(invocation.flags(), host);
    Map<String, String> kept = new HashMap<>(stored);
    kept.computeIfPresent(
        Options.CONFIG_FILE.key(), (key, file) -> Files.exists(Path.of(file)) ? file : null);
    invocation.options().forEach((key, value) -> checkAgrees(typed, key, value));
    Settings settings =
        Settings.builder()
            .add(typed)
            .add(invocation.options())
            .addDefaults(kept)
            .addDefaults(options(flags, host))
            .addDefaults(Map.of(Options.BUFFER_SIZE.key(), BUFFER_SIZE))
            .environment(host.environment())
            .build();
    for (Option<?> option : NOT_OPTIONS) {
      if (settings.isSet(option)) {
        throw new OptionException(
            "Option '"
                + option
                + "' is not for this command, whose arguments say what to transfer.");
      }
    }
    Optional<String> file = settings.find(Options.CONFIG_FILE);
    return file.isPresent()
        ? withNetwork(settings, ConfigFile.load(file.get()).entries(), host)
        : settings;
  }

  /** The options that flags stand for. */
  private static Map<String, String> options(Flags flags, Host host) {
    Map<String, String> options = new HashMap<>();
    OPTIONS.forEach(
        (flag, option) -> flags.find(flag).ifPresent(value -> options.put(option.key(), value)));
    flags
        .find(Flag.CONFIG)
        .ifPresent(file -> options.put(Options.CONFIG_FILE.key(), host.path(file).toString()));
    if (flags.find(Flag.COMPRESS).filter("false"::equalsIgnoreCase).isPresent()) {
      options.put(Options.COMPRESSION.key(), "none");
    }
    return options;
  }

  /** The values are not echoed, since they may be secrets. */
  private static void checkAgrees(Map<String, String> typed, String key, String value) {
    String declared = Options.find(key).map(Option::key).orElse(key);
    if (!typed.getOrDefault(declared, value).equals(value)) {
      throw new OptionException(
          "Option '%s' is given with -o and with its flag, and the values differ. Keep one."
              .formatted(declared));
    }
  }

  /** A further line that says how to give the account's options that a message names, or empty. */
  static String flagsFor(String message) {
    List<String> named =
        OPTIONS.entrySet().stream()
            .filter(entry -> message.contains("'" + entry.getValue().key() + "'"))
            .sorted(Map.Entry.comparingByKey())
            .map(entry -> "'" + entry.getValue().key() + "' with " + entry.getKey())
            .toList();
    return named.isEmpty()
        ? ""
        : "\nGive " + String.join(" and ", named) + ", or in the file of --config.";
  }

  /** The settings that may be stored on disk: no key, and no SQL setting that could hold one. */
  static Map<String, String> storable(Settings settings) {
    Map<String, String> kept = new TreeMap<>(settings.toMap());
    kept.entrySet().removeIf(entry -> mayBeSecret(entry.getKey(), entry.getValue()));
    return kept;
  }

  private static boolean mayBeSecret(String key, String value) {
    if (key.startsWith(Options.SQL_PREFIX)) {
      return !key.endsWith(".timezone") && !PLAIN_SETTING.matcher(value).matches();
    }
    return Options.isSecret(key) || key.equals(Options.ACCESS_KEY_ID.key());
  }

  private static Settings withNetwork(Settings settings, Map<String, String> config, Host host) {
    if (config.containsKey("app_access_id")
        || "external".equalsIgnoreCase(config.get("account_provider"))) {
      host.err()
          .println(
              "The config file's app_access_id and account_provider=external are not supported, and are ignored.");
    }
    String proxy = config.get("proxy_host");
    for (String scheme : proxy == null ? List.<String>of() : List.of("http", "https")) {
      System.setProperty(scheme + ".proxyHost", proxy);
      System.setProperty(scheme + ".proxyPort", config.getOrDefault("proxy_port", "80"));
    }
    String seconds = config.get("network_read_timeout");
    return seconds == null || settings.isSet(Options.TIMEOUT)
        ? settings
        : settings.with(Options.TIMEOUT, seconds + "s");
  }
}
