package io.maxcompute.connector.cli.download;

import java.io.IOException;
import java.io.OutputStream;

/** Standard output, a pipe or a device, which can be neither renamed nor resumed. */
record StreamOutput(OutputStream out, boolean isOurs) implements Output {
  @Override
  public long rowsKept() {
    return 0;
  }

  @Override
  public void write(byte[] text, int length, long rows) throws IOException {
    out.write(text, 0, length);
  }

  @Override
  public void finish() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    if (isOurs) {
      out.close();
    }
  }
}
