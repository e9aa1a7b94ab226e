package io.maxcompute.connector.emulator.wire;

import io.maxcompute.connector.emulator.data.Batch;
import java.io.Flushable;
import java.io.IOException;

/** Encodes the rows of one download. */
public interface RowWriter extends Flushable {
  void write(Batch batch) throws IOException;

  /** Writes the trailer, with any metrics if the format has room, and closes the stream. */
  void finish(String metrics) throws IOException;
}
