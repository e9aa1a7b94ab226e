package io.maxcompute.connector.flink.sink;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.metrics.groups.InternalSinkCommitterMetricGroup;
import org.apache.flink.streaming.runtime.operators.sink.committables.CommittableCollectorSerializer;

/** Reads the state of Flink's own committer operator, which release 0.1.0 used for streams. */
final class ReleasedCommitterState {
  static final String NAME = "streaming_committer_raw_states";

  private ReleasedCommitterState() {}

  /**
   * An entry that Flink's operator refuses to read. It makes release 0.1.0 fail on a newer
   * savepoint, whose waiting rows it would otherwise drop in silence.
   */
  static byte[] successorMark() {
    return ByteBuffer.allocate(2 * Integer.BYTES).putInt(Integer.MAX_VALUE).array();
  }

  /** The committables of one entry, with the oldest checkpoint's first. */
  static List<Committable> read(byte[] entry, OperatorMetricGroup metrics) throws IOException {
    List<Committable> found = new ArrayList<>();
    if (!Arrays.equals(entry, successorMark())) {
      // Flink's collection changes between patch releases, so each value is taken as it is decoded.
      SimpleVersionedSerializer<Committable> collecting =
          new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
              return Committable.SERIALIZER.getVersion();
            }

            @Override
            public byte[] serialize(Committable value) {
              return Committable.SERIALIZER.serialize(value);
            }

            @Override
            public Committable deserialize(int version, byte[] bytes) {
              Committable value = Committable.SERIALIZER.deserialize(version, bytes);
              found.add(value);
              return value;
            }
          };
      SimpleVersionedSerialization.readVersionAndDeSerialize(
          new CommittableCollectorSerializer<>(
              collecting, 0, 1, InternalSinkCommitterMetricGroup.wrap(metrics)),
          entry);
    }
    return found;
  }
}
