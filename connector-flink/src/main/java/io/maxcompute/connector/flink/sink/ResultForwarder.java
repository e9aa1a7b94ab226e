package io.maxcompute.connector.flink.sink;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.SinkWriter;

/** The sink's writer in a batch write, where {@link UploadOperator} has done the writing. */
final class ResultForwarder<T> implements MaxComputeWriter<T> {
  private final List<Committable> parts = new ArrayList<>();

  @Override
  public void write(T element, SinkWriter.Context context) {
    parts.add(
        Committable.SERIALIZER.deserialize(Committable.SERIALIZER.getVersion(), (byte[]) element));
  }

  @Override
  public Collection<Committable> prepareCommit() {
    List<Committable> all = List.copyOf(parts);
    parts.clear();
    return all;
  }

  @Override
  public void close() {}
}
