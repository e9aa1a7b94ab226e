package io.maxcompute.connector.common;

/**
 * Says what is wrong on an old JVM, where any other class fails with UnsupportedClassVersionError.
 * The build compiles every class of this name for Java 8.
 */
public final class JavaCheck {
  private JavaCheck() {}

  /**
   * @throws IllegalStateException if the JVM is older than 11
   */
  public static void require() {
    String version = System.getProperty("java.specification.version");
    if (version.startsWith("1.") || Integer.parseInt(version) < 11) {
      throw new IllegalStateException(
          "The MaxCompute connector needs Java 11 or later, and this is Java "
              + version
              + " in "
              + System.getProperty("java.home")
              + ". Point JAVA_HOME at a newer one.");
    }
  }
}
