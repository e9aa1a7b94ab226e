package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** LZ4 frames. The first two bytes are a descriptor, which gets its right checksum. */
public final class Lz4Fuzzer {
  private Lz4Fuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length < 2) {
      return;
    }
    byte[] frame =
        ByteBuffer.allocate(input.length + 5)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(Lz4Input.MAGIC)
            .put(input, 0, 2)
            .put(Lz4Input.descriptorChecksum(input, 0, 2))
            .put(input, 2, input.length - 2)
            .array();
    Fuzzing.decodes(
        () -> {
          try (InputStream in =
              new Lz4Input(new ByteArrayInputStream(frame), new DecodeBuffers())) {
            // No block grows more than this.
            assertThat(in.transferTo(OutputStream.nullOutputStream()))
                .isLessThan(256L * frame.length);
          }
        });
  }
}
