package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;

/** The JDK's zlib stream, made to tell damaged data from a broken connection. */
final class ZlibInput extends InflaterInputStream {
  private static final int BUFFER_SIZE = 64 << 10;

  ZlibInput(InputStream in) {
    super(in, new Inflater(), BUFFER_SIZE);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    try {
      int read = super.read(into, offset, length);
      if (read < 0) {
        require(inf.finished(), "its zlib data asks for a dictionary");
        require(inf.getRemaining() == 0 && in.read() < 0, "bytes follow its end");
      }
      return read;
    } catch (ZipException e) {
      throw new CorruptStreamException("its zlib data is malformed", e);
    }
  }

  @Override
  protected void fill() throws IOException {
    len = in.read(buf);
    if (len < 0) {
      throw CorruptStreamException.truncated();
    }
    inf.setInput(buf, 0, len);
  }

  @Override
  public void close() throws IOException {
    inf.end();
    super.close();
  }
}
