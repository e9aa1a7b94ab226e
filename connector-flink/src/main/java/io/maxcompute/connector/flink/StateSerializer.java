package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.StoredForm;
import java.util.Collections;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Stores one kind of value in checkpoints. The bytes carry the versions of their own parts. */
public final class StateSerializer<T> implements SimpleVersionedSerializer<T> {
  private final String what;
  private final StoredForm.Writer<T> writer;
  private final Map<Integer, StoredForm.Reader<T>> readers;

  /** For a format that has one version so far. */
  public StateSerializer(String what, StoredForm.Writer<T> writer, StoredForm.Reader<T> reader) {
    this(what, writer, Map.of(1, reader));
  }

  /** {@code writer} writes the latest of the versions that have a reader. */
  public StateSerializer(
      String what, StoredForm.Writer<T> writer, Map<Integer, StoredForm.Reader<T>> readers) {
    this.what = what;
    this.writer = writer;
    this.readers = readers;
  }

  @Override
  public int getVersion() {
    return Collections.max(readers.keySet());
  }

  @Override
  public byte[] serialize(T value) {
    return StoredForm.toBytes(getVersion(), value, writer);
  }

  @Override
  public T deserialize(int version, byte[] bytes) {
    return StoredForm.fromBytes(what, bytes, readers);
  }
}
