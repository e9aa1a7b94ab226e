package io.maxcompute.connector.it.driver;

import java.lang.management.ManagementFactory;

/** Reports the heap and the class path of this JVM, for both engines' drivers. */
public final class Probes {
  private Probes() {}

  public static long liveHeap() {
    System.gc();
    // The pools remember their use after the collection, whatever has been allocated since.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getCollectionUsage() != null)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  public static String classSource(String className) throws ClassNotFoundException {
    return Class.forName(className, true, Thread.currentThread().getContextClassLoader())
        .getProtectionDomain()
        .getCodeSource()
        .getLocation()
        .toString();
  }
}
