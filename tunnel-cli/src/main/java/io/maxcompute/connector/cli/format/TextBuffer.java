package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Bytes;

/** A growing array of text, which printers write straight into. */
public final class TextBuffer {
  byte[] bytes = new byte[1024];
  int size;

  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** Removes the first bytes. */
  public void drop(int count) {
    System.arraycopy(bytes, count, bytes, 0, size - count);
    size -= count;
  }

  /** Makes room, and returns the array to write to. */
  byte[] reserve(int count) {
    if (count > bytes.length - size) {
      bytes = Bytes.ensure(bytes, (long) size + count);
    }
    return bytes;
  }

  void add(int value) {
    reserve(1)[size++] = (byte) value;
  }

  void add(byte[] values) {
    if (values.length == 1) {
      add(values[0]);
    } else {
      add(values, 0, values.length);
    }
  }

  void add(byte[] values, int from, int to) {
    System.arraycopy(values, from, reserve(to - from), size, to - from);
    size += to - from;
  }

  void add(String text) {
    add(text.getBytes(UTF_8));
  }
}
