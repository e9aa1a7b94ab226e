package io.maxcompute.connector.emulator.data;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array with little-endian access. */
public final class Bytes {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] array;
  private int size;

  public Bytes() {
    this.array = new byte[16];
  }

  /** Takes over the array. */
  public Bytes(byte[] array) {
    this.array = array;
    this.size = array.length;
  }

  /** The backing array, of which the first {@link #size} bytes count. */
  public byte[] array() {
    return array;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  public int getInt(int offset) {
    return (int) INTS.get(array, offset);
  }

  public long getLong(int offset) {
    return (long) LONGS.get(array, offset);
  }

  public void addByte(int value) {
    int at = extend(1);
    array[at] = (byte) value;
  }

  public void addInt(int value) {
    int at = extend(4);
    INTS.set(array, at, value);
  }

  public void addLong(long value) {
    int at = extend(8);
    LONGS.set(array, at, value);
  }

  public void add(byte[] bytes, int offset, int length) {
    int at = extend(length);
    System.arraycopy(bytes, offset, array, at, length);
  }

  /** Adds {@code count} copies of a byte, and returns where they start. */
  public int fill(int value, int count) {
    int at = extend(count);
    Arrays.fill(array, at, size, (byte) value);
    return at;
  }

  Bytes emptyCopy() {
    Bytes next = new Bytes(new byte[size + size / 16]);
    next.clear();
    return next;
  }

  /** Gives back spare room, if there is much of it. */
  void trim() {
    if (array.length - size > size / 8) {
      array = Arrays.copyOf(array, size);
    }
  }

  private int extend(int count) {
    int at = size;
    size = Math.addExact(at, count);
    if (size > array.length) {
      array = Arrays.copyOf(array, Math.max(size, array.length * 2));
    }
    return at;
  }
}
