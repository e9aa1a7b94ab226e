package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CodingErrorAction;

/**
 * Text of another charset, as UTF-8. Bytes that the charset does not have become 0xFF, which is not
 * UTF-8 either, so that they are reported with their line and column.
 */
public final class Utf8Stream extends InputStream {
  /** A lone surrogate marks a bad byte, because no decoder returns one. */
  private static final String UNDECODED = String.valueOf(Character.MIN_LOW_SURROGATE);

  private final Reader reader;
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private final CharBuffer chars = CharBuffer.allocate(16 * 1024);
  private final ByteBuffer bytes = ByteBuffer.allocate(3 * chars.capacity()).flip();

  public Utf8Stream(InputStream in, Charset charset) {
    reader =
        new InputStreamReader(
            in,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(UNDECODED));
  }

  @Override
  public int read() throws IOException {
    return fill() ? bytes.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, bytes.remaining());
    bytes.get(into, offset, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private boolean fill() throws IOException {
    while (!bytes.hasRemaining()) {
      if (reader.read(chars) < 0) {
        return false;
      }
      chars.flip();
      bytes.clear();
      while (encoder.encode(chars, bytes, false).isError()) {
        chars.get();
        bytes.put((byte) 0xFF);
      }
      chars.compact();
      bytes.flip();
    }
    return true;
  }
}
