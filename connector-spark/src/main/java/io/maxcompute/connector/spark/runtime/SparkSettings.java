package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The connector's options, from the places where Spark users give them. */
public final class SparkSettings {

  private static final String CHECKPOINT_LOCATION = "checkpointLocation";
  private static final String PATH = "path";
  private static final String SESSION_PREFIX = "spark.maxcompute.";

  /** Keys that Spark reads itself, or adds to a table that its own catalog stores. */
  private static final List<String> SPARK_KEYS =
      List.of(
          OverwriteMode.KEY,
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
  public static Settings ofCatalog(SparkSession session, Map<String, String> options) {
    return Settings.builder()
        .addDefaults(withoutMode(options))
        .addDefaults(withoutMode(sessionOptions(session)))
        .build();
  }

  /** A data source's options over the session's. The argument of load or save names the table. */
  public static Settings ofSource(CaseInsensitiveStringMap options) {
    Settings settings =
        Settings.builder()
            .allow(SPARK_KEYS)
            .addTable(withoutMode(options.asCaseSensitiveMap()))
            .addDefaults(withoutMode(sessionOptions(SparkSession.active())))
            .build();
    String path = options.get(PATH);
    // For CREATE TABLE, Spark makes up a path of its own.
    boolean named = settings.isSet(Options.TABLE) || settings.isSet(Options.QUERY);
    return named || path == null ? settings : settings.with(Options.TABLE, path);
  }

  /**
   * A view keeps the settings that the session had when it was made, but a write to it must go to
   * the partition that the session names now.
   */
  public static Settings withSessionsPartition(Settings table) {
    if (!table.isDefault(Options.PARTITION)) {
      return table;
    }
    Map<String, String> partition = new HashMap<>(sessionOptions(SparkSession.active()));
    partition.keySet().removeIf(key -> !Options.find(key).equals(Optional.of(Options.PARTITION)));
    return Settings.builder().add(table.without(Options.PARTITION)).addDefaults(partition).build();
  }

  /** The options of one read or write, over those of its table. */
  public static Settings over(Settings table, Map<String, String> options) {
    Settings merged =
        Settings.builder().allow(SPARK_KEYS).add(withoutMode(options)).add(table).build();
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

  /**
   * The folder that a stream names for its checkpoint. The session's default is not among its
   * options.
   */
  public static Optional<String> checkpointLocation(LogicalWriteInfo stream) {
    return Optional.ofNullable(stream.options().get(CHECKPOINT_LOCATION));
  }

  public static ZoneId zone() {
    return ZoneId.of(
        SparkSession.active().conf().get("spark.sql.session.timeZone"), ZoneId.SHORT_IDS);
  }

  public static Map<String, String> sessionOptions(SparkSession session) {
    return under(session, SESSION_PREFIX);
  }

  /** The session's settings that start with the prefix, without it. */
  public static Map<String, String> under(SparkSession session, String prefix) {
    Map<String, String> options = new HashMap<>();
    ScalaCollections.toJava(session.conf().getAll())
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                options.put(key.substring(prefix.length()), value);
              }
            });
    return options;
  }

  private static Map<String, String> withoutMode(Map<String, String> options) {
    Map<String, String> others = new HashMap<>(options);
    others.keySet().removeIf(OverwriteMode::isKey);
    return others;
  }
}
