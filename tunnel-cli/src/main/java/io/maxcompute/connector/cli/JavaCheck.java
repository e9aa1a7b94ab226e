package io.maxcompute.connector.cli;

/** The jar's main class, and the only one that an old JVM can load. */
public final class JavaCheck {
  private JavaCheck() {}

  public static void main(String[] args) {
    try {
      io.maxcompute.connector.common.JavaCheck.require();
    } catch (IllegalStateException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
    Main.main(args);
  }
}
