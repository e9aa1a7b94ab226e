package io.maxcompute.connector.spark;

/**
 * Checks that this jar fits the running Spark. No constructor does, since Spark makes every source
 * to look for a format.
 */
final class Versions {
  private Versions() {}

  static void check() {
    BuiltFor.SPARK.require(org.apache.spark.package$.MODULE$.SPARK_VERSION());
    BuiltFor.SCALA.require(scala.util.Properties.versionNumberString());
  }
}
