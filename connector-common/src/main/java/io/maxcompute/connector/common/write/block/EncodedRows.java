package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.io.InputStream;

/** Rows as an upload request would carry them under LZ4. They can be read any number of times. */
public interface EncodedRows {
  WireFormat format();

  long rows();

  long bytes();

  InputStream open() throws IOException;
}
