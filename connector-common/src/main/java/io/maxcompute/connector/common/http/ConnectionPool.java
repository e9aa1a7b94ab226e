package io.maxcompute.connector.common.http;

import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The JVM's idle connections. It only lends them, and never sends a request by itself. */
final class ConnectionPool {
  /** Shorter than servers keep one, and short enough that a finished job leaves none behind. */
  private static final long IDLE_MILLIS = 2500;

  private static final int MOST_IDLE = 64;

  private record Idle(Connection connection, Future<?> expiry) {}

  /** The most recently used comes first. */
  private static final Deque<Idle> IDLE = new ArrayDeque<>();

  private ConnectionPool() {}

  /** An idle connection to the endpoint, or else a new one. */
  static Connection borrow(URI endpoint) {
    for (Connection idle;
        (idle = take(each -> each.endpoint.equals(endpoint))) != null;
        idle.drop()) {
      if (idle.isUsable()) {
        return idle;
      }
    }
    return new Connection(endpoint);
  }

  static synchronized void release(Connection connection) {
    if (IDLE.size() == MOST_IDLE) {
      connection.drop();
      return;
    }
    IDLE.addFirst(
        new Idle(
            connection,
            Watchdog.TIMER.schedule(() -> expire(connection), IDLE_MILLIS, TimeUnit.MILLISECONDS)));
  }

  private static void expire(Connection connection) {
    if (take(connection::equals) != null) {
      connection.drop();
    }
  }

  private static synchronized @Nullable Connection take(Predicate<Connection> wanted) {
    for (Iterator<Idle> all = IDLE.iterator(); all.hasNext(); ) {
      Idle idle = all.next();
      if (wanted.test(idle.connection())) {
        all.remove();
        idle.expiry().cancel(false);
        return idle.connection();
      }
    }
    return null;
  }
}
