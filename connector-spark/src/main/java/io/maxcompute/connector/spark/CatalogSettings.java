package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespaces;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A catalog's options as they are now, and the client for them. */
final class CatalogSettings {
  private record Connection(MaxCompute service, Namespaces namespaces) {}

  private final String name;
  private final SparkSession session = SparkSession.active();

  /** The options that did not come from the session's settings. */
  private final Map<String, String> unlisted;

  private @Nullable Connection connection;

  CatalogSettings(String name, Map<String, String> given) {
    this.name = name;
    unlisted = new HashMap<>(given);
    unlisted.entrySet().removeAll(listedOptions().entrySet());
  }

  String name() {
    return name;
  }

  /** Spark hands the options over only once, and would pass over a later SET. */
  Map<String, String> options() {
    Map<String, String> options = listedOptions();
    options.putAll(unlisted);
    return options;
  }

  /**
   * Refuses options that name a table. {@link #namespaces} does not, since Spark calls it for
   * statements that use no table too.
   */
  MaxCompute service() {
    MaxCompute service = connection().service();
    for (Option<String> option : List.of(Options.TABLE, Options.QUERY, Options.PARTITION)) {
      if (service.settings().isSet(option)) {
        throw new OptionException(
            "Option '%s' belongs to one read or write. Take it off catalog %s, and off the session."
                .formatted(option, name));
      }
    }
    return service;
  }

  Namespaces namespaces() {
    return connection().namespaces();
  }

  private Map<String, String> listedOptions() {
    return SparkSettings.under(session, "spark.sql.catalog." + name + ".");
  }

  private synchronized Connection connection() {
    Settings settings = SparkSettings.ofCatalog(session, options());
    if (connection == null || !connection.service().settings().equals(settings)) {
      MaxCompute service = MaxCompute.connect(settings);
      connection = new Connection(service, service.namespaces());
    }
    return connection;
  }
}
