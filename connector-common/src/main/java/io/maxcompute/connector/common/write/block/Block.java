package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.io.OutputStream;

/** The rows of one upload request. Each call of {@link #writeTo} writes all of them anew. */
public interface Block {
  /** The format that takes no conversion. */
  WireFormat format();

  long rows();

  /** The size under LZ4. */
  long bytes();

  void writeTo(OutputStream out, WireFormat format, Compression compression) throws IOException;
}
