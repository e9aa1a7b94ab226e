package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.spark.runtime.SessionRules;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds {@link ScanOptimizer} to a session. */
public final class ScanRules {
  private static final Logger LOG = LoggerFactory.getLogger(ScanRules.class);

  private ScanRules() {}

  /** Call it while a statement is analysed, since the optimiser takes its rules as it starts. */
  public static void register() {
    try {
      SessionRules.add(new ScanOptimizer());
    } catch (LinkageError e) {
      unavailable(e);
    }
  }

  static void unavailable(LinkageError cause) {
    LOG.warn(
        "On this version of Spark, a LIMIT over a filter and a filter by max() may read every partition: {}",
        cause.toString());
  }
}
