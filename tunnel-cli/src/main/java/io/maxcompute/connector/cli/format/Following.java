package io.maxcompute.connector.cli.format;

/** What comes after a record, once empty lines and footnotes are left out. */
public enum Following {
  DATA,
  /** The header of another file, which was joined to this one. */
  HEADER,
  END
}
