package io.maxcompute.connector.flink;

import java.util.Collections;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.factories.Factory;

/**
 * The first of our factories that Flink loads, and the only one that an old JVM can. It makes
 * nothing.
 */
public final class JavaCheck implements Factory {
  public JavaCheck() {
    io.maxcompute.connector.common.JavaCheck.require();
  }

  @Override
  public String factoryIdentifier() {
    return "maxcompute-java-check";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Collections.emptySet();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Collections.emptySet();
  }
}
