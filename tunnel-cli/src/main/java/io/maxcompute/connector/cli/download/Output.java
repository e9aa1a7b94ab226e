package io.maxcompute.connector.cli.download;

import java.io.Closeable;
import java.io.IOException;

/** Takes a task's text in chunks, each of whole rows. */
interface Output extends Closeable {
  /** The rows that an earlier run wrote. */
  long rowsKept();

  /** The bytes may be reused once this returns. */
  void write(byte[] text, int length, long rows) throws IOException;

  /** Called after the last chunk, unless the task failed. */
  void finish() throws IOException;
}
