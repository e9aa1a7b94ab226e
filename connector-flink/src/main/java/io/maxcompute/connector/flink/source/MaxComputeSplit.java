package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.flink.StateSerializer;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * A split: the rows of one session that are still to be emitted.
 *
 * @param resultColumns the columns of a query that ran inside the job, which readers cannot know
 *     otherwise; else empty
 * @param watermark in a reader's state, the greatest that its rows have called for so far
 */
record MaxComputeSplit(ReadSplit split, List<Column> resultColumns, long watermark)
    implements SourceSplit {
  static final StateSerializer<MaxComputeSplit> SERIALIZER =
      new StateSerializer<>(
          "a source's split",
          (value, out) -> {
            value.write(out);
            out.writeLong(value.watermark);
          },
          Map.of(1, MaxComputeSplit::read, 2, in -> read(in).withWatermark(in.readLong())));

  MaxComputeSplit(ReadSplit split, List<Column> resultColumns) {
    this(split, resultColumns, Long.MIN_VALUE);
  }

  MaxComputeSplit withWatermark(long greatest) {
    return new MaxComputeSplit(split, resultColumns, greatest);
  }

  @Override
  public String splitId() {
    return split.id();
  }

  MaxComputeSplit after(long rows, long fingerprint) {
    return new MaxComputeSplit(split.after(rows, fingerprint), resultColumns, watermark);
  }

  void write(DataOutput out) throws IOException {
    StoredForm.writeBytes(split.toBytes(), out);
    StoredForm.writeList(
        resultColumns,
        out,
        (column, stream) -> {
          stream.writeUTF(column.name());
          StoredForm.writeBytes(column.type().toSql().getBytes(StandardCharsets.UTF_8), stream);
        });
  }

  static MaxComputeSplit read(DataInput in) throws IOException {
    return new MaxComputeSplit(
        ReadSplit.fromBytes(StoredForm.readBytes(in)),
        StoredForm.readList(
            in,
            stream ->
                new Column(
                    stream.readUTF(),
                    McType.parse(
                        new String(StoredForm.readBytes(stream), StandardCharsets.UTF_8)))));
  }

  @Override
  public String toString() {
    return split.toString();
  }
}
