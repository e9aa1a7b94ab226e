package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * What one attempt at a task uploaded.
 *
 * @param partitions those that got rows
 * @param inline rows that the commit has to upload
 * @param tooLate the attempt found the job committed already, and sent nothing
 */
public record TaskResult(
    int task,
    List<PendingSession> uploads,
    List<PendingUpsert> upserts,
    List<PartitionSpec> partitions,
    List<InlineRows> inline,
    boolean tooLate)
    implements Serializable {
  private static final int VERSION = 2;

  public static TaskResult ofUploads(
      int task, List<PendingSession> uploads, List<PartitionSpec> partitions) {
    return new TaskResult(task, uploads, List.of(), partitions, List.of(), false);
  }

  public static TaskResult ofUpserts(
      int task, List<PendingUpsert> upserts, List<PartitionSpec> partitions) {
    return new TaskResult(task, List.of(), upserts, partitions, List.of(), false);
  }

  public static TaskResult tooLate(int task, List<PartitionSpec> partitions) {
    return new TaskResult(task, List.of(), List.of(), partitions, List.of(), true);
  }

  public long rows() {
    return uploads.stream().mapToLong(PendingSession::rows).sum()
        + upserts.stream().mapToLong(PendingUpsert::rows).sum()
        + inline.stream().mapToLong(InlineRows::rows).sum();
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (result, out) -> {
          out.writeInt(task);
          StoredForm.writeList(uploads, out, PendingSession::write);
          StoredForm.writeList(upserts, out, PendingUpsert::write);
          StoredForm.writeList(partitions, out, PartitionSpec::write);
          StoredForm.writeList(inline, out, InlineRows::write);
          out.writeBoolean(tooLate);
        });
  }

  public static TaskResult fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a task's result",
        bytes,
        Map.of(
            1,
            in ->
                new TaskResult(
                    in.readInt(),
                    StoredForm.readList(in, PendingSession::readVersion1),
                    List.of(),
                    StoredForm.readList(in, PartitionSpec::read),
                    List.of(),
                    in.readBoolean()),
            VERSION,
            in ->
                new TaskResult(
                    in.readInt(),
                    StoredForm.readList(in, PendingSession::read),
                    StoredForm.readList(in, PendingUpsert::read),
                    StoredForm.readList(in, PartitionSpec::read),
                    StoredForm.readList(in, InlineRows::read),
                    in.readBoolean())));
  }
}
