package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.flink.table.connector.source.lookup.cache.trigger.CacheReloadTrigger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows of one lookup, which its tasks in a JVM share. They are reloaded in the background. If
 * that fails they stay in use, and the reload is tried again.
 */
final class LookupCache implements CacheReloadTrigger.Context {
  private static final Logger LOG = LoggerFactory.getLogger(LookupCache.class);
  private static final long FIRST_RETRY_MILLIS = 1000;
  private static final long LONGEST_RETRY_MILLIS = TimeUnit.MINUTES.toMillis(5);

  /** Also guards {@link #users}. */
  private static final Map<String, LookupCache> SHARED = new HashMap<>();

  private record Loaded(LookupRows rows, long startedAt, long tookMillis) {}

  /**
   * @param since when the first of the failed reloads began
   */
  private record Failing(long since, RuntimeException last) {}

  final AtomicLong loads = new AtomicLong();
  final AtomicLong failures = new AtomicLong();

  private final MaxCompute service;
  private final LookupLoader loader;
  private final CacheReloadTrigger trigger;
  private final Duration mostOverdue;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(work -> Threads.daemon("lookup", work));
  private final CompletableFuture<Void> firstLoad = new CompletableFuture<>();
  private CompletableFuture<Void> reloading = CompletableFuture.completedFuture(null);
  private @Nullable Future<?> retry;
  private int users;
  private volatile @Nullable Loaded loaded;
  private volatile @Nullable Failing failing;
  private volatile boolean closed;

  LookupCache(
      Settings settings, LookupLoader loader, CacheReloadTrigger trigger, Duration mostOverdue) {
    service = MaxCompute.connect(settings, () -> closed);
    this.loader = loader;
    this.trigger = trigger;
    this.mostOverdue = mostOverdue;
  }

  /** Call {@link #release} once for each call that returns. */
  static LookupCache acquire(String id, Supplier<LookupCache> create) throws Exception {
    synchronized (SHARED) {
      LookupCache cache = SHARED.get(id);
      if (cache == null) {
        cache = create.get();
        cache.trigger.open(cache);
        SHARED.put(id, cache);
      }
      cache.users++;
      return cache;
    }
  }

  void release() throws Exception {
    synchronized (SHARED) {
      if (--users > 0) {
        return;
      }
      withdraw();
    }
    closed = true;
    trigger.close();
    thread.shutdownNow();
    replace(null);
  }

  void awaitFirstLoad() {
    Threads.await(firstLoad, "load " + loader);
  }

  /** Fails once reloads have failed for too long. */
  LookupRows rows() {
    Failing now = failing;
    if (now != null && System.currentTimeMillis() - now.since() > mostOverdue.toMillis()) {
      withdraw();
      throw new MaxComputeException(
          "Cannot look up in %s: its rows are %d s old, and reloading them has failed for longer than 'lookup.full-cache.failure-timeout'. %s"
              .formatted(loader, ageMillis() / 1000, now.last().getMessage()),
          now.last());
    }
    return Objects.requireNonNull(loaded).rows();
  }

  long ageMillis() {
    return measure(now -> System.currentTimeMillis() - now.startedAt());
  }

  long loadMillis() {
    return measure(Loaded::tookMillis);
  }

  long rowCount() {
    return measure(now -> now.rows().rows());
  }

  long bytes() {
    return measure(now -> now.rows().bytes());
  }

  @Override
  public long currentProcessingTime() {
    return System.currentTimeMillis();
  }

  @Override
  public long currentWatermark() {
    throw new UnsupportedOperationException("Flink's reload triggers use no watermark");
  }

  /**
   * A reload that is due during another is left out. The result never fails, since that would end
   * the trigger.
   */
  @Override
  public synchronized CompletableFuture<Void> triggerReload() {
    if (reloading.isDone() && !closed) {
      reloading = CompletableFuture.runAsync(this::reload, thread);
    }
    return reloading;
  }

  private void reload() {
    if (retry != null) {
      retry.cancel(false);
    }
    long start = System.currentTimeMillis();
    try {
      replace(new Loaded(loader.load(service), start, System.currentTimeMillis() - start));
      failing = null;
      loads.incrementAndGet();
      firstLoad.complete(null);
    } catch (RuntimeException | Error e) {
      failures.incrementAndGet();
      if (!firstLoad.isDone()) {
        withdraw();
        firstLoad.completeExceptionally(e);
      } else if (!closed) {
        tryAgainLater(
            start,
            e instanceof RuntimeException failure
                ? failure
                : new MaxComputeException(e.toString(), e));
      }
    }
  }

  private void tryAgainLater(long start, RuntimeException failure) {
    Failing before = failing;
    long since = before == null ? start : before.since();
    failing = new Failing(since, failure);
    long pause =
        Math.min(
            LONGEST_RETRY_MILLIS, Math.max(FIRST_RETRY_MILLIS, System.currentTimeMillis() - since));
    LOG.warn(
        "Keeping the rows of {} from {} s ago, and trying again in {} s. {}",
        loader,
        ageMillis() / 1000,
        pause / 1000,
        failure.getMessage());
    retry = thread.schedule(this::triggerReload, pause, TimeUnit.MILLISECONDS);
  }

  private synchronized void replace(@Nullable Loaded next) {
    Loaded old = loaded;
    if (old != null) {
      old.rows().close();
    }
    if (closed && next != null) {
      next.rows().close();
    }
    loaded = closed ? null : next;
  }

  /** Makes tasks that restart load anew, even while others still hold this cache. */
  private void withdraw() {
    synchronized (SHARED) {
      SHARED.values().remove(this);
    }
  }

  private long measure(ToLongFunction<Loaded> figure) {
    Loaded now = loaded;
    return now == null ? 0 : figure.applyAsLong(now);
  }
}
