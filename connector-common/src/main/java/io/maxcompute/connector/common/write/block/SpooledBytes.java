package io.maxcompute.connector.common.write.block;

import java.io.InputStream;
import java.nio.file.Path;

/** Bytes that are kept on local disk once they are more than a few. */
public final class SpooledBytes implements AutoCloseable {
  private final Spool spool;
  private final Spool.Body body;

  public SpooledBytes(Path directory) {
    spool = new Spool(directory, 0);
    body = spool.newBody();
    // Nothing reads while bytes are added, so a reader never has to wait for more.
    body.close();
  }

  public void add(byte[] bytes) {
    body.write(bytes, 0, bytes.length);
  }

  public long length() {
    return body.length();
  }

  public InputStream open() {
    return body.open();
  }

  @Override
  public void close() {
    spool.close();
  }
}
