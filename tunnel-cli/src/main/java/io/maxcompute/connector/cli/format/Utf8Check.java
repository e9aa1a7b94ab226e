package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Bytes;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Tells UTF-8 from other bytes. One thread uses it. */
final class Utf8Check {
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer discarded = CharBuffer.allocate(1024);
  private ByteBuffer view = ByteBuffer.wrap(Bytes.EMPTY);

  boolean isValid(byte[] bytes, int from, int to) {
    return ByteSearch.isAscii(bytes, from, to) || decodes(bytes, from, to);
  }

  private boolean decodes(byte[] bytes, int from, int to) {
    if (view.array() != bytes) {
      view = ByteBuffer.wrap(bytes);
    }
    view.limit(to).position(from);
    decoder.reset();
    CoderResult result;
    do {
      result = decoder.decode(view, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
