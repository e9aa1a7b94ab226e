package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.examples.launcher.Engine;
import java.util.Locale;

/** What a run does. */
public enum Job {
  SPARK_WRITE,
  SPARK_UPSERT,
  SPARK_MERGE,
  SPARK_READ,
  SPARK_STREAM,
  FLINK_WRITE,
  FLINK_UPSERT,
  FLINK_UPDATE,
  FLINK_READ,
  FLINK_APPEND_STREAM,
  FLINK_CHANGELOG;

  /** Any run of this many seeds has every job on every engine. */
  public static final int CYCLE = 8 * Engine.values().length;

  static Job of(long seed, Engine engine) {
    return switch (Math.floorMod(seed, CYCLE) / Engine.values().length) {
      case 0 -> engine.isSpark() ? SPARK_READ : FLINK_READ;
      case 2 -> engine.isSpark() ? SPARK_UPSERT : FLINK_UPSERT;
      case 5 -> engine.isSpark() ? SPARK_MERGE : FLINK_UPDATE;
      case 3 -> engine.isSpark() ? SPARK_STREAM : FLINK_CHANGELOG;
      case 6 -> engine.isSpark() ? SPARK_STREAM : FLINK_APPEND_STREAM;
      default -> engine.isSpark() ? SPARK_WRITE : FLINK_WRITE;
    };
  }

  @Override
  public String toString() {
    return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
