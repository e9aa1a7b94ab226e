package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.Upserts;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reloads sessions every 30 seconds until they end, as the vendor's client does: the service is not
 * known to keep a session that no one asks about. A thread runs only while there is a session.
 */
public final class KeepAlive implements AutoCloseable {
  public static final Duration INTERVAL = Duration.ofSeconds(30);
  private static final Logger LOG = LoggerFactory.getLogger(KeepAlive.class);

  private final Settings settings;
  private final Duration interval;
  private final Set<PendingUpsert> sessions = ConcurrentHashMap.newKeySet();
  private @Nullable Thread thread;

  public KeepAlive(MaxCompute service, Duration interval) {
    // The next round is the retry, so one bad session does not hold up the others.
    this.settings =
        service.settings().with(Options.RETRY_TIMEOUT, "0s").with(Options.TIMEOUT, "30s");
    this.interval = interval;
  }

  public synchronized void add(PendingUpsert session) {
    sessions.add(session);
    if (thread == null) {
      thread = Threads.daemon("upsert-keep-alive", this::run);
      thread.start();
    }
  }

  public void remove(PendingUpsert session) {
    sessions.remove(session);
  }

  @Override
  public synchronized void close() {
    sessions.clear();
    if (thread != null) {
      thread.interrupt();
      thread = null;
    }
  }

  private void run() {
    Upserts calls = MaxCompute.connect(settings).upserts();
    try {
      do {
        Thread.sleep(interval.toMillis());
        sessions.removeIf(session -> hasEnded(calls, session));
      } while (isNeeded());
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized boolean isNeeded() {
    if (sessions.isEmpty() && thread == Thread.currentThread()) {
      thread = null;
    }
    return thread == Thread.currentThread();
  }

  private static boolean hasEnded(Upserts calls, PendingUpsert session) {
    try {
      return !calls.status(session).isLive();
    } catch (MaxComputeException e) {
      // Whatever is wrong with the session, its commit will report.
      LOG.debug("Could not keep a session alive. {}", e.getMessage());
      return e instanceof ServiceException refusal && refusal.isNotFound();
    }
  }
}
