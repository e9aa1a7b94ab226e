package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The connector's options, from the places where Spark users give them. */
public final class SparkSettings {
  public static final String OVERWRITE_MODE = "partitionOverwriteMode";
  public static final String CHECKPOINT_LOCATION = "checkpointLocation";
  private static final String PATH = "path";
  private static final String SESSION_PREFIX = "spark.maxcompute.";

  /** Keys that Spark reads itself, or adds to a table that its own catalog stores. */
  private static final List<String> SPARK_KEYS =
      List.of(
          OVERWRITE_MODE,
          CHECKPOINT_LOCATION,
          PATH,
          "queryName",
          "comment",
          "owner",
          "provider",
          "location",
          "external",
          "is_managed_location",
          "table_type",
          "transient_lastDdlTime",
          "option.");

  private SparkSettings() {}

  /** A catalog's options over the session's {@code spark.maxcompute.*} settings. */
  public static Settings ofCatalog(Map<String, String> options) {
    return Settings.builder().add(options).add(sessionLayer()).build();
  }

  /** A data source's options over the session's. The argument of load or save names the table. */
  public static Settings ofSource(CaseInsensitiveStringMap options) {
    Settings settings =
        Settings.builder()
            .allow(SPARK_KEYS)
            .add(options.asCaseSensitiveMap())
            .add(sessionLayer())
            .build();
    String path = options.get(PATH);
    // For CREATE TABLE, Spark makes up a path of its own.
    boolean named = settings.isSet(Options.TABLE) || settings.isSet(Options.QUERY);
    return named || path == null ? settings : settings.with(Options.TABLE, path);
  }

  /** The options of one read or write, over those of its table. */
  public static Settings over(Settings table, CaseInsensitiveStringMap options) {
    Settings merged =
        Settings.builder()
            .allow(SPARK_KEYS)
            .add(options.asCaseSensitiveMap())
            .add(table.toMap())
            .build();
    for (Option<?> option :
        List.of(Options.ENDPOINT, Options.PROJECT, Options.SCHEMA, Options.TABLE, Options.QUERY)) {
      if (!merged.find(option).equals(table.find(option))) {
        throw new OptionException(
            "Option '"
                + option.key()
                + "' cannot change where a table of a catalog or a view is. Leave it out.");
      }
    }
    return merged;
  }

  private static Map<String, String> sessionLayer() {
    Map<String, String> layer = new HashMap<>();
    ScalaCollections.sessionSettings()
        .forEach(
            (key, value) -> {
              if (key.startsWith(SESSION_PREFIX)) {
                layer.put(key.substring(SESSION_PREFIX.length()), value);
              }
            });
    return layer;
  }
}
