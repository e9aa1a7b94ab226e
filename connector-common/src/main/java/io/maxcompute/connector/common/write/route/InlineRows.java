package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A task's few rows, which travel in its result instead of taking a block.
 *
 * @param body as an upload request would carry it under LZ4
 */
@SuppressWarnings("ArrayRecordComponent") // A copy would double the driver's memory.
public record InlineRows(WireFormat format, long rows, byte[] body) implements Serializable {
  public void write(DataOutput out) throws IOException {
    out.writeUTF(format.name());
    out.writeLong(rows);
    StoredForm.writeBytes(body, out);
  }

  public static InlineRows read(DataInput in) throws IOException {
    return new InlineRows(
        WireFormat.valueOf(in.readUTF()), in.readLong(), StoredForm.readBytes(in));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof InlineRows that
        && format == that.format
        && Arrays.equals(body, that.body);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(body);
  }
}
