package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.OptionException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/**
 * Values of {@code partitionOverwriteMode}, Spark's name for whether an overwrite keeps the
 * partitions that get no rows.
 */
public enum OverwriteMode {
  STATIC,
  DYNAMIC;

  public static final String KEY = "partitionOverwriteMode";

  /** As for the connector's own options, case, '-', '_' and '.' do not count. */
  public static boolean isKey(String key) {
    return key.replaceAll("[-_.]", "").equalsIgnoreCase(KEY);
  }

  public static Optional<OverwriteMode> in(Map<String, String> options) {
    List<OverwriteMode> modes =
        options.entrySet().stream()
            .filter(option -> isKey(option.getKey()) && option.getValue() != null)
            .map(option -> parse(option.getValue()))
            .distinct()
            .toList();
    if (modes.size() > 1) {
      throw new OptionException(
          "Option '%s' is given twice, spelt differently. Keep one.".formatted(KEY));
    }
    return modes.stream().findFirst();
  }

  /** What the session says under Spark's own key. */
  public static OverwriteMode ofSpark() {
    return parse(SparkSession.active().conf().get("spark.sql.sources." + KEY));
  }

  private static OverwriteMode parse(String text) {
    return Arrays.stream(values())
        .filter(mode -> mode.name().equalsIgnoreCase(text.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new OptionException(
                    "Cannot use '%s' for option '%s': write static or dynamic."
                        .formatted(text, KEY)));
  }
}
