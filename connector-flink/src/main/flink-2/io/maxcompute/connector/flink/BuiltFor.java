package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.config.EngineLine;
import org.apache.flink.FlinkVersion;

/** What this jar runs on. */
public final class BuiltFor {
  private BuiltFor() {}

  public static void check() {
    new EngineLine("Flink", "2", "2.0").require(FlinkVersion.current().toString());
  }
}
