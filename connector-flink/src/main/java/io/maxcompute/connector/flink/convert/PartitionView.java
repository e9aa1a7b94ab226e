package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import java.nio.charset.StandardCharsets;
import org.apache.flink.table.data.columnar.vector.ByteColumnVector;
import org.apache.flink.table.data.columnar.vector.BytesColumnVector;
import org.apache.flink.table.data.columnar.vector.IntColumnVector;
import org.apache.flink.table.data.columnar.vector.LongColumnVector;
import org.apache.flink.table.data.columnar.vector.ShortColumnVector;

/** A partition key's value, which is the same in every row of a batch. */
final class PartitionView
    implements ByteColumnVector,
        ShortColumnVector,
        IntColumnVector,
        LongColumnVector,
        BytesColumnVector {
  private final Column key;
  private long number;
  private BytesColumnVector.Bytes text = new BytesColumnVector.Bytes(new byte[0], 0, 0);

  PartitionView(Column key) {
    this.key = key;
  }

  void moveTo(PartitionSpec partition) {
    String value = partition.value(key.name());
    if (PartitionValues.isInteger(key)) {
      number = PartitionValues.integer(key, value);
    } else {
      byte[] bytes = KeyValues.padded(key.type(), value).getBytes(StandardCharsets.UTF_8);
      text = new BytesColumnVector.Bytes(bytes, 0, bytes.length);
    }
  }

  @Override
  public boolean isNullAt(int row) {
    return false;
  }

  @Override
  public byte getByte(int row) {
    return (byte) number;
  }

  @Override
  public short getShort(int row) {
    return (short) number;
  }

  @Override
  public int getInt(int row) {
    return (int) number;
  }

  @Override
  public long getLong(int row) {
    return number;
  }

  @Override
  public BytesColumnVector.Bytes getBytes(int row) {
    return text;
  }
}
