package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.McType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;

/** What the decoders' fuzz targets share. */
final class Fuzzing {
  private static final long MOST_ALLOCATED = 64 << 20;

  /** Work that may find its input corrupt. */
  interface Decoding {
    void run() throws IOException;
  }

  private Fuzzing() {}

  static Sample sample(String struct) {
    return new RandomSamples(new Random(3)).sample(McType.parse(struct).fields(), 2);
  }

  /**
   * Random bytes seldom pass the first check, so an input is a list of edits to a valid body: two
   * bytes of place and one of value. After a negative first byte, it is the body itself.
   */
  static byte[] damage(byte[] valid, byte[] input) {
    if (input.length > 0 && input[0] < 0) {
      return Arrays.copyOfRange(input, 1, input.length);
    }
    byte[] damaged = valid.clone();
    for (int i = 1; i + 2 < input.length; i += 3) {
      damaged[((input[i] & 0xFF) << 8 | input[i + 1] & 0xFF) % damaged.length] = input[i + 2];
    }
    return damaged;
  }

  /** False if the input is refused. Any other failure is thrown, as is a large allocation. */
  static boolean decodes(Decoding decoding) throws IOException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    boolean decoded = true;
    try {
      decoding.run();
    } catch (CorruptStreamException refused) {
      decoded = false;
    }
    // Loading classes allocates too, so only a second run counts.
    if (threads.getCurrentThreadAllocatedBytes() - before > MOST_ALLOCATED) {
      before = threads.getCurrentThreadAllocatedBytes();
      catchThrowable(decoding::run);
      assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MOST_ALLOCATED);
    }
    return decoded;
  }

  static byte[] encode(Sample sample, WireFormat format, Compression compression) {
    try {
      return sample.encode(format, compression, 2);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
