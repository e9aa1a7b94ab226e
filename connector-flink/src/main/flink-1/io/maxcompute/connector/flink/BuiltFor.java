package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.config.EngineLine;
import org.apache.flink.FlinkVersion;

/** What this jar runs on. */
public final class BuiltFor {
  private BuiltFor() {}

  public static void check() {
    new EngineLine("Flink", "1.20", "1.20").require(FlinkVersion.current().toString());
  }
}
