package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.EngineLine;

/** What this jar runs on. */
final class BuiltFor {
  static final EngineLine SPARK = new EngineLine("Spark", "3.5", "3.5.2");
  static final EngineLine SCALA = new EngineLine("Scala", "2.12", "2.12");

  private BuiltFor() {}
}
