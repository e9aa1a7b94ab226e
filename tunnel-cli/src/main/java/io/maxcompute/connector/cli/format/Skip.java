package io.maxcompute.connector.cli.format;

/** What the user said about lines that may or may not be data. */
public enum Skip {
  YES,
  NO,
  UNSAID
}
