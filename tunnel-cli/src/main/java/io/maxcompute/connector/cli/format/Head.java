package io.maxcompute.connector.cli.format;

import java.io.ByteArrayInputStream;
import java.io.IOException;

/**
 * The first bytes of a file's text, kept in memory so that its layout can be detected.
 *
 * @param whole whether the file ends with them
 */
public record Head(String name, byte[] bytes, boolean whole) {
  /** A reader that starts after so many lines. */
  RecordReader after(long lines, Dialect dialect) throws IOException {
    RecordReader reader = new RecordReader(new ByteArrayInputStream(bytes), dialect, name, 1);
    reader.skipLines(lines);
    return reader;
  }

  /** Moves to the next whole record that is not blank. False if these bytes hold no more. */
  boolean next(RecordReader reader) throws IOException {
    try {
      return reader.nextWithText() && (whole || reader.offset() < bytes.length);
    } catch (BadInputException cutShort) {
      // The head may end inside a quoted field. A real fault is reported when the file is parsed.
      return false;
    }
  }
}
