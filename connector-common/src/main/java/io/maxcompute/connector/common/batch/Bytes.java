package io.maxcompute.connector.common.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Little-endian, bounds-checked access to byte arrays. */
public final class Bytes {
  public static final byte[] EMPTY = {};
  public static final int MAX_LENGTH = Integer.MAX_VALUE - 16;

  private static final VarHandle SHORT = view(short[].class);
  private static final VarHandle INT = view(int[].class);
  private static final VarHandle LONG = view(long[].class);

  private Bytes() {}

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteArrayViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }

  public static short getShort(byte[] bytes, int at) {
    return (short) SHORT.get(bytes, at);
  }

  public static int getInt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  public static long getLong(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  public static void putShort(byte[] bytes, int at, short value) {
    SHORT.set(bytes, at, value);
  }

  public static void putInt(byte[] bytes, int at, int value) {
    INT.set(bytes, at, value);
  }

  public static void putLong(byte[] bytes, int at, long value) {
    LONG.set(bytes, at, value);
  }

  /** Returns {@code bytes}, or a longer copy if it is shorter than {@code length}. */
  public static byte[] ensure(byte[] bytes, long length) {
    if (length <= bytes.length) {
      return bytes;
    }
    long roomy = Math.min(bytes.length + (bytes.length >> 1) + 16L, MAX_LENGTH);
    return Arrays.copyOf(bytes, Math.toIntExact(Math.max(length, roomy)));
  }
}
