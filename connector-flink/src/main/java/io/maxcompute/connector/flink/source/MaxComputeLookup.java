package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.flink.Restarts;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.jspecify.annotations.Nullable;

/** Answers a lookup join from a copy of the table, since Tunnel cannot fetch by key. */
public final class MaxComputeLookup extends LookupFunction {
  private static final long serialVersionUID = 1L;

  /** The same in all tasks of this join, and in no other. */
  private final String id = UUID.randomUUID().toString();

  private final ScanSpec scan;
  private final int[] keyFields;
  private final CacheReloadTrigger trigger;
  private final Duration mostOverdue;
  private final boolean inStream;
  private transient @Nullable LookupCache cache;
  private transient LookupRows.@Nullable Keys keys;
  private transient @Nullable Counter lookups;

  /**
   * @param mostOverdue how long reloads may fail before lookups do
   */
  public MaxComputeLookup(
      ScanSpec scan,
      int[] keyFields,
      CacheReloadTrigger trigger,
      Duration mostOverdue,
      boolean inStream) {
    this.scan = scan;
    this.keyFields = keyFields.clone();
    this.trigger = trigger;
    this.mostOverdue = mostOverdue;
    this.inStream = inStream;
  }

  @Override
  public void open(FunctionContext context) throws Exception {
    LookupCache shared =
        LookupCache.acquire(
            id,
            () ->
                new LookupCache(
                    scan.settings(),
                    new LookupLoader(scan, keyFields, LookupLoader.HALF_THE_HEAP, inStream),
                    trigger,
                    mostOverdue));
    cache = shared;
    keys = new LookupRows.Keys(scan.fields(), keyFields);
    // The names of Flink's own caches.
    MetricGroup standard = context.getMetricGroup().addGroup("cache");
    lookups = standard.counter("hitCount");
    standard.gauge("loadCount", shared.loads::get);
    standard.gauge("numLoadFailures", shared.failures::get);
    standard.gauge("latestLoadTime", shared::loadMillis);
    standard.gauge("numCachedRecords", shared::rowCount);
    standard.gauge("numCachedBytes", shared::bytes);
    context.getMetricGroup().addGroup("maxcompute").gauge("cacheAgeMillis", shared::ageMillis);
    try {
      shared.awaitFirstLoad();
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
  }

  @Override
  public Collection<RowData> lookup(RowData key) {
    Objects.requireNonNull(lookups).inc();
    return Objects.requireNonNull(cache).rows().find(key, Objects.requireNonNull(keys));
  }

  @Override
  public void close() throws Exception {
    LookupCache held = cache;
    cache = null;
    if (held != null) {
      held.release();
    }
  }
}
