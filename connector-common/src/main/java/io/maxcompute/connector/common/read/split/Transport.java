package io.maxcompute.connector.common.read.split;

/** The way by which a split's rows travel. */
public enum Transport {
  TUNNEL("Tunnel"),
  SQL("SQL"),
  STORAGE("Storage API");

  private final String label;

  Transport(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
