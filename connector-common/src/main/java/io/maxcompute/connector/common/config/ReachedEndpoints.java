package io.maxcompute.connector.common.config;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The endpoints that are known to exist, so that losing one is an outage and not a typing error. An
 * instance has no state: serializing it, as a part of {@link Settings}, tells the JVM of a task
 * what the JVM that planned the job has reached.
 */
public final class ReachedEndpoints implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Set<URI> HERE = ConcurrentHashMap.newKeySet();
  private static final Set<URI> ELSEWHERE = ConcurrentHashMap.newKeySet();

  public static void add(URI endpoint) {
    HERE.add(endpoint);
  }

  /** Whether the endpoint has answered this JVM. */
  public static boolean fromHere(URI endpoint) {
    return HERE.contains(endpoint);
  }

  /** Whether another JVM reported reaching the endpoint before this one had reached it. */
  public static boolean fromElsewhere(URI endpoint) {
    return ELSEWHERE.contains(endpoint);
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    URI[] known = HERE.toArray(URI[]::new);
    out.writeInt(known.length);
    for (URI endpoint : known) {
      out.writeUTF(endpoint.toString());
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    for (int left = in.readInt(); left > 0; left--) {
      URI endpoint = URI.create(in.readUTF());
      if (!fromHere(endpoint)) {
        ELSEWHERE.add(endpoint);
      }
    }
  }
}
