package io.maxcompute.connector.common.config;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.Serializable;
import java.net.URI;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * The Tunnel endpoints that the service has named. They travel with the {@link Settings} of a read
 * or write, so that its tasks need not ask again.
 */
public final class TunnelRoutes implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ConcurrentHashMap<String, URI> endpoints = new ConcurrentHashMap<>();
  private final ReentrantLock asking = new ReentrantLock();

  /** The known route for the key, or else the one that {@code lookUp} finds. */
  public URI get(String key, Supplier<URI> lookUp) {
    URI known = endpoints.get(key);
    if (known != null) {
      return known;
    }
    // A plan makes its first calls at the same time. The lock lets one of them ask for all.
    try {
      asking.lockInterruptibly();
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted("find the Tunnel endpoint");
    }
    try {
      URI found = endpoints.containsKey(key) ? endpoints.get(key) : lookUp.get();
      endpoints.put(key, found);
      return found;
    } finally {
      asking.unlock();
    }
  }

  /** Takes over the routes that another JVM has found. */
  public void addAll(TunnelRoutes found) {
    endpoints.putAll(found.endpoints);
  }
}
