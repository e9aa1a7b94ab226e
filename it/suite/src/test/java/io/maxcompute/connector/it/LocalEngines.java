package io.maxcompute.connector.it;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.SqlDriver;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.Map;

/** One JVM for each engine line, shared by the tests. They end with the tests' JVM. */
public final class LocalEngines {
  private static final Map<Engine, Remote<? extends SqlDriver>> RUNNING =
      new EnumMap<>(Engine.class);

  private LocalEngines() {}

  public static synchronized SqlDriver of(Engine wanted) {
    try {
      if (RUNNING.isEmpty()) {
        for (Engine engine : Engine.values()) {
          RUNNING.put(engine, Drivers.local("local", engine));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return RUNNING.get(wanted).get();
  }
}
