package io.maxcompute.connector.cli.download;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.cli.format.TextBuffer;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;

/** Converts chunks of UTF-8 to a file's charset, with any byte-order mark at its start only. */
record Encoding(Charset charset, int markLength) {
  static Encoding of(Charset charset) {
    return new Encoding(charset, 2 * "a".getBytes(charset).length - "aa".getBytes(charset).length);
  }

  /** What a file starts with: the mark, if the charset writes one, and the header. */
  byte[] opening(TextBuffer header) {
    return header.size() == 0
        ? Arrays.copyOf("a".getBytes(charset), markLength)
        : new String(header.bytes(), 0, header.size(), UTF_8).getBytes(charset);
  }

  ByteBuffer convert(byte[] text, int length) {
    if (charset.equals(UTF_8) || length == 0) {
      return ByteBuffer.wrap(text, 0, length);
    }
    byte[] converted = new String(text, 0, length, UTF_8).getBytes(charset);
    return ByteBuffer.wrap(Arrays.copyOfRange(converted, markLength, converted.length));
  }
}
