package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.TransferStats;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One account's view of the service. Cheap to make, thread-safe, and needs no closing. */
public final class MaxCompute {
  private static final Logger LOG = LoggerFactory.getLogger(MaxCompute.class);
  private static final Duration CLEAN_UP_TIMEOUT = Duration.ofSeconds(20);

  private final ServiceClient http;

  private MaxCompute(ServiceClient http) {
    this.http = http;
  }

  /** Checks the settings and sends nothing yet. Every wait ends when its thread is interrupted. */
  public static MaxCompute connect(Settings settings) {
    return connect(settings, () -> false);
  }

  /** Waits also end once {@code cancelled}, which is polled from other threads, is true. */
  public static MaxCompute connect(Settings settings, BooleanSupplier cancelled) {
    return new MaxCompute(new ServiceClient(settings, cancelled));
  }

  /** A client with the same totals, whose work also ends once {@code cancelled} is true. */
  public MaxCompute until(BooleanSupplier cancelled) {
    return new MaxCompute(http.until(cancelled));
  }

  public Settings settings() {
    return http.settings();
  }

  public TransferStats stats() {
    return http.stats();
  }

  public ServiceClient http() {
    return http;
  }

  /** The waits between the tries of one operation. */
  public Backoff backoff() {
    return http.backoff();
  }

  /** Throws if the work has been cancelled. */
  public void checkCancelled(String action) {
    http.checkCancelled(action);
  }

  public Namespaces namespaces() {
    return new Namespaces(http);
  }

  public Tables tables() {
    return new Tables(http);
  }

  public Partitions partitions() {
    return new Partitions(http);
  }

  public Ddl ddl() {
    return new Ddl(this);
  }

  public SqlJobs sql() {
    return new SqlJobs(this);
  }

  public Downloads downloads() {
    return new Downloads(http);
  }

  public StorageReads storage() {
    return new StorageReads(http);
  }

  public Uploads uploads() {
    return new Uploads(http);
  }

  public StreamUploads streamUploads() {
    return new StreamUploads(http);
  }

  public Upserts upserts() {
    return new Upserts(http);
  }

  /**
   * Runs a clean-up with short timeouts, even if the work was cancelled. Its failure is logged and
   * not thrown, so that it cannot hide the outcome of the work itself.
   */
  public void cleanUp(String what, Consumer<MaxCompute> action) {
    Settings brief = settings();
    for (Option<Duration> limit : List.of(Options.TIMEOUT, Options.RETRY_TIMEOUT)) {
      if (brief.get(limit).compareTo(CLEAN_UP_TIMEOUT) > 0) {
        brief = brief.with(limit, CLEAN_UP_TIMEOUT.toSeconds() + "s");
      }
    }
    boolean interrupted = Thread.interrupted();
    try {
      action.accept(connect(brief));
    } catch (RuntimeException e) {
      LOG.warn("Could not {}. {}", what, e.getMessage());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
