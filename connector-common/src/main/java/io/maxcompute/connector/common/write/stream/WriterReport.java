package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;

/**
 * What else a writer tells the committer at a checkpoint.
 *
 * @param since when the oldest row of its new sessions was written, or {@link #NO_ROWS}
 * @param stalledMillis how long it has held its input back for want of blocks
 * @param published the partitions to which it has published rows itself
 */
public record WriterReport(long since, long stalledMillis, List<PartitionSpec> published) {
  /** Later than any time. */
  public static final long NO_ROWS = Long.MAX_VALUE;

  private static final int VERSION = 1;

  /** The milliseconds from a row's time until now; zero for {@link #NO_ROWS}. */
  public static long age(long since) {
    return Math.max(0, System.currentTimeMillis() - since);
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (report, out) -> {
          out.writeLong(since);
          out.writeLong(stalledMillis);
          StoredForm.writeList(published, out, PartitionSpec::write);
        });
  }

  public static WriterReport fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a writer's report",
        VERSION,
        bytes,
        in ->
            new WriterReport(
                in.readLong(), in.readLong(), StoredForm.readList(in, PartitionSpec::read)));
  }
}
