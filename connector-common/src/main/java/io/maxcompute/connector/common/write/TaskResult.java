package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.Serializable;
import java.util.List;

/**
 * What one attempt at a task uploaded.
 *
 * @param partitions those that got rows
 * @param tooLate the attempt found the job committed already, and sent nothing
 */
public record TaskResult(
    int task, List<PendingSession> uploads, List<PartitionSpec> partitions, boolean tooLate)
    implements Serializable {
  private static final int VERSION = 1;

  public long rows() {
    return uploads.stream().mapToLong(PendingSession::rows).sum();
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (result, out) -> {
          out.writeInt(task);
          StoredForm.writeList(uploads, out, PendingSession::write);
          StoredForm.writeList(partitions, out, PartitionSpec::write);
          out.writeBoolean(tooLate);
        });
  }

  public static TaskResult fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a task's result",
        VERSION,
        bytes,
        in ->
            new TaskResult(
                in.readInt(),
                StoredForm.readList(in, PendingSession::read),
                StoredForm.readList(in, PartitionSpec::read),
                in.readBoolean()));
  }
}
