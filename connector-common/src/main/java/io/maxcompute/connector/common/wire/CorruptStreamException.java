package io.maxcompute.connector.common.wire;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A data stream that is cut short, fails a checksum or breaks its format. */
public final class CorruptStreamException extends IOException {
  private static final long serialVersionUID = 1L;

  CorruptStreamException(String fault) {
    this(fault, null);
  }

  CorruptStreamException(String fault, @Nullable Throwable cause) {
    super("The data stream is corrupt: " + fault, cause);
  }

  static CorruptStreamException truncated() {
    return new CorruptStreamException("it ends early");
  }

  static void require(boolean condition, String fault) throws CorruptStreamException {
    if (!condition) {
      throw new CorruptStreamException(fault);
    }
  }
}
