package io.maxcompute.connector.common;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Bytes that outlive a release, in checkpoints and history. The first byte is their version. */
public final class StoredForm {
  /** Writes one value. */
  public interface Writer<T> {
    void write(T value, DataOutput out) throws IOException;
  }

  /** Reads one value. */
  public interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  private StoredForm() {}

  public static <T> byte[] toBytes(int version, T value, Writer<T> writer) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      out.writeByte(version);
      writer.write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Reads a format that has one version so far. */
  public static <T> T fromBytes(String what, int version, byte[] bytes, Reader<T> reader) {
    return fromBytes(what, bytes, Map.of(version, reader));
  }

  /**
   * Refuses an unknown version, missing bytes and bytes left over.
   *
   * @param readers one for each version that was ever released
   */
  public static <T> T fromBytes(String what, byte[] bytes, Map<Integer, Reader<T>> readers) {
    try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      int found = in.readUnsignedByte();
      checkVersion(what, found, readers.keySet());
      T value = Objects.requireNonNull(readers.get(found)).read(in);
      if (in.available() > 0) {
        throw new IOException(in.available() + " bytes are left over");
      }
      return value;
    } catch (IOException | IllegalArgumentException e) {
      throw new MaxComputeException(
          "Cannot restore " + what + ": its bytes are damaged (" + e + ")", e);
    }
  }

  /** Refuses a version that this release cannot read. */
  public static void checkVersion(String what, int found, Set<Integer> known) {
    if (!known.contains(found)) {
      throw new MaxComputeException(
          "Cannot restore %s: it has format version %d and this release reads up to %d. Use the release that stored it, or a later one."
              .formatted(what, found, Collections.max(known)));
    }
  }

  public static <T> void writeList(Collection<T> values, DataOutput out, Writer<T> writer)
      throws IOException {
    out.writeInt(values.size());
    for (T value : values) {
      writer.write(value, out);
    }
  }

  public static <T> List<T> readList(DataInput in, Reader<T> reader) throws IOException {
    List<T> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(reader.read(in));
    }
    return values;
  }

  /** Writes bytes after their length, such as the stored form of a part. */
  public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static byte[] readBytes(DataInput in) throws IOException {
    int length = in.readInt();
    // A damaged length must not decide an allocation.
    byte[] bytes = ((DataInputStream) in).readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }
}
