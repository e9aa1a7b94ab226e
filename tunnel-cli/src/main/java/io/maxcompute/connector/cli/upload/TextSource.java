package io.maxcompute.connector.cli.upload;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.cli.format.Head;
import io.maxcompute.connector.cli.format.Utf8Stream;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import org.apache.commons.codec.binary.Hex;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/**
 * An input as UTF-8 text, unpacked and without its byte-order mark.
 *
 * @param head the first bytes of the text, which {@code text} also returns
 * @param charset the one that the input is in
 * @param fileOffset where the text starts in the file; negative if the text was unpacked or
 *     converted
 */
record TextSource(InputStream text, byte[] head, Charset charset, long fileOffset)
    implements Closeable {
  private static final int HEAD_BYTES = 64 * 1024;

  static TextSource open(Inputs.Input input, InputStream standardInput, Charset announced)
      throws IOException {
    // A FileInputStream is used because available() fails on a pipe that is opened as a channel.
    InputStream raw =
        input.path() == null ? standardInput : new FileInputStream(input.path().toFile());
    try {
      BufferedInputStream bytes = new BufferedInputStream(raw, HEAD_BYTES);
      boolean packed = isGzip(peek(bytes, 3));
      if (packed) {
        bytes =
            new BufferedInputStream(
                GzipCompressorInputStream.builder()
                    .setInputStream(bytes)
                    .setDecompressConcatenated(true)
                    .get(),
                HEAD_BYTES);
      }
      String start = Hex.encodeHexString(peek(bytes, 3));
      int mark = start.equals("efbbbf") ? 3 : start.matches("(fffe|feff).*") ? 2 : 0;
      Charset charset =
          mark == 0 ? announced : mark == 3 ? UTF_8 : start.startsWith("ff") ? UTF_16LE : UTF_16BE;
      bytes.readNBytes(mark);
      if (!charset.equals(UTF_8)) {
        bytes = new BufferedInputStream(new Utf8Stream(bytes, charset), HEAD_BYTES);
      }
      boolean asItIs = !packed && charset.equals(UTF_8) && input.size() >= 0;
      return new TextSource(bytes, peek(bytes, HEAD_BYTES), charset, asItIs ? mark : -1);
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }

  Head start(String name) {
    return new Head(name, head, head.length < HEAD_BYTES);
  }

  static boolean isGzip(byte[] start) {
    // Two bytes count too, so that a stream cut after them is reported as damaged gzip.
    return Hex.encodeHexString(start).matches("1f8b(08)?");
  }

  @Override
  public void close() throws IOException {
    text.close();
  }

  private static byte[] peek(BufferedInputStream in, int count) throws IOException {
    in.mark(count);
    byte[] bytes = in.readNBytes(count);
    in.reset();
    return bytes;
  }
}
