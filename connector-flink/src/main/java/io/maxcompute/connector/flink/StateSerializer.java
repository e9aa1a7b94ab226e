package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.StoredForm;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.EOFException;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Stores one kind of value in checkpoints. The bytes carry the versions of their own parts. */
public final class StateSerializer<T> implements SimpleVersionedSerializer<T> {
  private static final int VERSION = 1;

  private final String what;
  private final StoredForm.Writer<T> writer;
  private final StoredForm.Reader<T> reader;

  public StateSerializer(String what, StoredForm.Writer<T> writer, StoredForm.Reader<T> reader) {
    this.what = what;
    this.writer = writer;
    this.reader = reader;
  }

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(T value) {
    return StoredForm.toBytes(VERSION, value, writer);
  }

  @Override
  public T deserialize(int version, byte[] bytes) {
    return StoredForm.fromBytes(what, VERSION, bytes, reader);
  }

  /** Writes the stored form of a part. */
  public static void writePart(byte[] part, DataOutput out) throws IOException {
    out.writeInt(part.length);
    out.write(part);
  }

  public static byte[] readPart(DataInput in) throws IOException {
    int length = in.readInt();
    // A damaged length must not decide an allocation.
    byte[] part = ((DataInputStream) in).readNBytes(length);
    if (part.length < length) {
      throw new EOFException();
    }
    return part;
  }
}
