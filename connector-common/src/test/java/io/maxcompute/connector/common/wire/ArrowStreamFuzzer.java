package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;

/**
 * The Storage API's streams, which have no checksum. Every value of an accepted batch can be read.
 */
public final class ArrowStreamFuzzer {
  private static final List<byte[]> STREAMS =
      List.of(stream(CodecType.NO_COMPRESSION), stream(CodecType.LZ4_FRAME));

  private ArrowStreamFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    for (byte[] valid : STREAMS) {
      byte[] bytes = Fuzzing.damage(valid, input);
      boolean decoded =
          Fuzzing.decodes(
              () ->
                  ArrowStreamDecoderTest.decode(
                      bytes, ArrowStreamDecoderTest.COLUMNS, new ArrayList<>()));
      assertThat(decoded || !Arrays.equals(bytes, valid)).isTrue();
    }
  }

  private static byte[] stream(CodecType codec) {
    try {
      return ArrowStreamDecoderTest.stream(codec);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
