package io.maxcompute.connector.common.config;

import java.io.Serializable;
import java.net.URI;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The Tunnel endpoints that the service has named. They travel with the {@link Settings} of a read
 * or write, so that its tasks need not ask again.
 */
public final class TunnelRoutes implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ConcurrentHashMap<String, URI> endpoints = new ConcurrentHashMap<>();

  /** The known route for the key, or else the one that {@code lookUp} finds. */
  public URI get(String key, Supplier<URI> lookUp) {
    URI known = endpoints.get(key);
    if (known == null) {
      known = lookUp.get();
      endpoints.put(key, known);
    }
    return known;
  }
}
