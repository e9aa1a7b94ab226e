package io.maxcompute.connector.spark;

import org.apache.spark.sql.sources.DataSourceRegister;

/**
 * Tells the user of an old JVM so. It is registered as a format only so that Spark loads it before
 * our other classes, which such a JVM cannot load.
 */
public final class JavaCheck implements DataSourceRegister {
  public JavaCheck() {
    io.maxcompute.connector.common.JavaCheck.require();
  }

  @Override
  public String shortName() {
    return "maxcompute-java-check";
  }
}
