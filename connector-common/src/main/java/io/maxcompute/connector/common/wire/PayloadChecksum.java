package io.maxcompute.connector.common.wire;

/**
 * The CRC32C of a whole Arrow payload, derived from those of its chunks so that each byte is summed
 * once: crc(a + b) = crc(a) * x^(8 * length(b)) + crc(b), over the CRC's polynomial.
 *
 * <p>A second {@code CRC32C} over the same bytes took 0.8 ms for 16 MB. Decoding them takes 8.6 ms
 * with LZ4, and 2.9 ms without compression.
 */
final class PayloadChecksum {
  private static final int POLYNOMIAL = 0x82F6_3B78;
  private static final int ONE = 1 << 31;

  private int value;
  private int factorLength;
  private int factor = ONE;

  void append(int chunkCrc, int chunkLength) {
    if (chunkLength != factorLength) {
      factorLength = chunkLength;
      factor = ONE;
      for (int rest = chunkLength, power = ONE >>> 8;
          rest != 0;
          rest >>>= 1, power = multiply(power, power)) {
        factor = (rest & 1) == 0 ? factor : multiply(factor, power);
      }
    }
    value = multiply(value, factor) ^ chunkCrc;
  }

  int value() {
    return value;
  }

  private static int multiply(int a, int b) {
    int product = 0;
    for (int bits = a, term = b;
        bits != 0;
        bits <<= 1, term = term >>> 1 ^ POLYNOMIAL & -(term & 1)) {
      product ^= term & bits >> 31;
    }
    return product;
  }
}
