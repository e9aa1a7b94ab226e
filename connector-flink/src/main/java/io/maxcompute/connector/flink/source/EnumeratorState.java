package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.flink.StateSerializer;
import java.util.List;

/**
 * The enumerator's part of a checkpoint.
 *
 * @param planned whether a bounded scan has all of its splits
 * @param pending the splits that no reader has
 * @param taken the partitions that a stream has planned
 */
record EnumeratorState(boolean planned, List<MaxComputeSplit> pending, TakenPartitions taken) {
  static final EnumeratorState INITIAL =
      new EnumeratorState(false, List.of(), TakenPartitions.NONE);

  static final StateSerializer<EnumeratorState> SERIALIZER =
      new StateSerializer<>(
          "a source's progress",
          (state, out) -> {
            out.writeBoolean(state.planned());
            StoredForm.writeList(state.pending(), out, MaxComputeSplit::write);
            StoredForm.writeBytes(state.taken().toBytes(), out);
          },
          in ->
              new EnumeratorState(
                  in.readBoolean(),
                  StoredForm.readList(in, MaxComputeSplit::read),
                  TakenPartitions.fromBytes(StoredForm.readBytes(in))));
}
