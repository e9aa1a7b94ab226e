package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.UploadSession;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * An upload session and the blocks that it must hold when it is committed.
 *
 * @param bytes of the blocks, compressed; zero for a session from format version 1
 */
public record PendingSession(UploadSession session, List<BlockReceipt> blocks, long bytes)
    implements Serializable {
  private static final int VERSION = 2;

  /**
   * One for each session, with all of its blocks, in the order in which the sessions first come.
   */
  public static List<PendingSession> merge(List<PendingSession> parts) {
    Map<UploadSession, List<PendingSession>> bySession =
        parts.stream()
            .collect(
                Collectors.groupingBy(
                    PendingSession::session, LinkedHashMap::new, Collectors.toList()));
    return bySession.entrySet().stream()
        .map(
            each ->
                new PendingSession(
                    each.getKey(),
                    each.getValue().stream().flatMap(part -> part.blocks.stream()).toList(),
                    each.getValue().stream().mapToLong(PendingSession::bytes).sum()))
        .toList();
  }

  public long rows() {
    return blocks.stream().mapToLong(BlockReceipt::rows).sum();
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(VERSION, this, PendingSession::write);
  }

  public static PendingSession fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "an upload session",
        bytes,
        Map.of(1, PendingSession::readVersion1, VERSION, PendingSession::read));
  }

  public void write(DataOutput out) throws IOException {
    session.write(out);
    StoredForm.writeList(blocks, out, BlockReceipt::write);
    out.writeLong(bytes);
  }

  public static PendingSession read(DataInput in) throws IOException {
    PendingSession first = readVersion1(in);
    return new PendingSession(first.session(), first.blocks(), in.readLong());
  }

  public static PendingSession readVersion1(DataInput in) throws IOException {
    return new PendingSession(
        UploadSession.read(in), StoredForm.readList(in, BlockReceipt::read), 0);
  }

  @Override
  public String toString() {
    return session + " (" + rows() + " rows)";
  }
}
