package io.maxcompute.connector.common.config;

/** The program through which a user gives options. */
public enum FrontEnd {
  SPARK("Spark"),
  FLINK("Flink"),
  COMMAND("the tunnel command");

  private final String description;

  FrontEnd(String description) {
    this.description = description;
  }

  @Override
  public String toString() {
    return description;
  }
}
