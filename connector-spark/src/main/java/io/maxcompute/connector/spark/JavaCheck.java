package io.maxcompute.connector.spark;

import org.apache.spark.sql.sources.DataSourceRegister;

/**
 * The first of our sources that Spark loads, and the only one that an old JVM can. It is no format.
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
