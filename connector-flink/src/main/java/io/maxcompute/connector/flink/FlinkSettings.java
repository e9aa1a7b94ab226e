package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.config.SettingsBuilder;

/** The connector's options, less those that would do nothing in Flink. */
public final class FlinkSettings {
  private FlinkSettings() {}

  public static Settings of(SettingsBuilder layers) {
    Settings settings = layers.build();
    if (settings.isSet(Options.DELETE_COLUMN)) {
      throw sparkOnly(Options.DELETE_COLUMN, "In Flink, a row's kind marks a delete.");
    }
    if (settings.isSet(Options.MAX_PARTITIONS_PER_TRIGGER)) {
      throw sparkOnly(
          Options.MAX_PARTITIONS_PER_TRIGGER, "Flink takes partitions as its readers become free.");
    }
    return settings;
  }

  private static OptionException sparkOnly(Option<?> option, String instead) {
    return new OptionException("Option '" + option.key() + "' is for Spark. " + instead);
  }
}
