package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.OptionException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger;
import org.apache.flink.table.connector.source.lookup.cache.trigger.TimedCacheReloadTrigger;

/**
 * Flink's {@code lookup.*} options. Tunnel cannot fetch by key, so the cache is always the full
 * one.
 */
final class LookupCaching {
  static final ConfigOption<Duration> FAILURE_TIMEOUT =
      ConfigOptions.key("lookup.full-cache.failure-timeout")
          .durationType()
          .defaultValue(Duration.ofHours(6))
          .withDescription("How long a lookup keeps its last rows while reloading them fails");

  static final List<ConfigOption<?>> OPTIONS =
      List.of(
          FAILURE_TIMEOUT,
          LookupOptions.CACHE_TYPE,
          LookupOptions.FULL_CACHE_RELOAD_STRATEGY,
          LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL,
          LookupOptions.FULL_CACHE_PERIODIC_RELOAD_SCHEDULE_MODE,
          LookupOptions.FULL_CACHE_TIMED_RELOAD_ISO_TIME,
          LookupOptions.FULL_CACHE_TIMED_RELOAD_INTERVAL_IN_DAYS);

  private static final Duration DEFAULT_RELOAD = Duration.ofHours(1);

  private LookupCaching() {}

  static boolean isConfigured(Configuration options) {
    return OPTIONS.stream().anyMatch(options::contains);
  }

  static CacheReloadTrigger trigger(Configuration options) {
    LookupOptions.LookupCacheType type =
        options.getOptional(LookupOptions.CACHE_TYPE).orElse(LookupOptions.LookupCacheType.FULL);
    if (type != LookupOptions.LookupCacheType.FULL) {
      throw new OptionException(
          "Cannot use '"
              + type
              + "' for option 'lookup.cache': MaxCompute cannot fetch rows by key. Use FULL.");
    }
    Configuration full = new Configuration(options).set(LookupOptions.CACHE_TYPE, type);
    if (full.get(LookupOptions.FULL_CACHE_RELOAD_STRATEGY) == LookupOptions.ReloadStrategy.TIMED) {
      return TimedCacheReloadTrigger.fromConfig(full);
    }
    if (!full.contains(LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL)) {
      full.set(LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL, DEFAULT_RELOAD);
    }
    return PeriodicCacheReloadTrigger.fromConfig(full);
  }
}
