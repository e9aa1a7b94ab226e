package io.maxcompute.connector.cli.format;

/** The value of a --skip flag. */
public enum Skip {
  YES,
  NO,
  UNSET
}
