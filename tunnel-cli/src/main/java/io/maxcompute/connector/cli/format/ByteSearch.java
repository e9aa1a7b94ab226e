package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Bytes;

/** Looks through bytes eight at a time. */
final class ByteSearch {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final int SHOWN_BYTES = 200;

  private ByteSearch() {}

  /** Copies a byte into all eight bytes of a long, which is how {@link #find} takes it. */
  static long repeat(int value) {
    return (value & 0xFF) * ONES;
  }

  /** Sets the high bit of exactly those bytes of a word that are the repeated one. */
  static long matches(long word, long repeated) {
    long differences = word ^ repeated;
    return ~(((differences & ~HIGH_BITS) + ~HIGH_BITS) | differences) & HIGH_BITS;
  }

  /** The first place of any of three bytes, or {@code to}. */
  static int find(byte[] bytes, int from, int to, long first, long second, long third) {
    int at = from;
    for (; at < to && at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      long word = Bytes.getLong(bytes, at);
      long found = (zeros(word ^ first) | zeros(word ^ second) | zeros(word ^ third)) & HIGH_BITS;
      if (found != 0) {
        return Math.min(to, at + (Long.numberOfTrailingZeros(found) >>> 3));
      }
    }
    for (; at < to; at++) {
      if (bytes[at] == (byte) first || bytes[at] == (byte) second || bytes[at] == (byte) third) {
        return at;
      }
    }
    return to;
  }

  /** Whether all bytes are ASCII above CR, and none is one of the three given bytes. */
  static boolean isOrdinary(byte[] bytes, int from, int to, long first, long second, long third) {
    if (to > bytes.length - Long.BYTES) {
      return false;
    }
    for (int at = from; at < to; at += Long.BYTES) {
      long word = Bytes.getLong(bytes, at);
      long found =
          (word
                  | (word - ('\r' + 1) * ONES)
                  | zeros(word ^ first)
                  | zeros(word ^ second)
                  | zeros(word ^ third))
              & HIGH_BITS;
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3) >= to;
      }
    }
    return true;
  }

  static boolean isAscii(byte[] bytes, int from, int to) {
    int at = from;
    for (; at < to && at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      long found = Bytes.getLong(bytes, at) & HIGH_BITS;
      if (found != 0) {
        return at + (Long.numberOfTrailingZeros(found) >>> 3) >= to;
      }
    }
    while (at < to && bytes[at] >= 0) {
      at++;
    }
    return at >= to;
  }

  static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
    if (to - from < prefix.length) {
      return false;
    }
    for (int i = 0; i < prefix.length; i++) {
      if (bytes[from + i] != prefix[i]) {
        return false;
      }
    }
    return true;
  }

  static boolean isSpace(byte value) {
    return value <= ' ' && (value == ' ' || (value >= '\t' && value <= '\r'));
  }

  static int skipSpaces(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && isSpace(bytes[at])) {
      at++;
    }
    return at;
  }

  /** The start of the bytes, quoted and safe to print. */
  static String show(byte[] bytes, int from, int to) {
    String text = new String(bytes, from, Math.min(to - from, SHOWN_BYTES), UTF_8);
    text =
        text.replace("\t", "\\t")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
            .replaceAll("\\p{Cc}", "?");
    return "'" + text + (to - from > SHOWN_BYTES ? "...'" : "'");
  }

  /** Sets the high bit of the first zero byte, and of none before it. */
  private static long zeros(long word) {
    return (word - ONES) & ~word;
  }
}
