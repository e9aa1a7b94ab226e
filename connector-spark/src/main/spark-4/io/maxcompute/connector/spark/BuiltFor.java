package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.EngineLine;

/** What this jar runs on. */
final class BuiltFor {
  static final EngineLine SPARK = new EngineLine("Spark", "4", "4.0.0");
  static final EngineLine SCALA = new EngineLine("Scala", "2.13", "2.13");

  private BuiltFor() {}
}
