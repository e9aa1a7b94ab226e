package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.UploadSession;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** An upload session and the blocks that it must hold when it is committed. */
public record PendingSession(UploadSession session, List<BlockReceipt> blocks)
    implements Serializable {
  private static final int VERSION = 1;

  public long rows() {
    return blocks.stream().mapToLong(BlockReceipt::rows).sum();
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(VERSION, this, PendingSession::write);
  }

  public static PendingSession fromBytes(byte[] bytes) {
    return StoredForm.fromBytes("an upload session", VERSION, bytes, PendingSession::read);
  }

  void write(DataOutput out) throws IOException {
    session.write(out);
    StoredForm.writeList(blocks, out, BlockReceipt::write);
  }

  static PendingSession read(DataInput in) throws IOException {
    return new PendingSession(UploadSession.read(in), StoredForm.readList(in, BlockReceipt::read));
  }

  @Override
  public String toString() {
    return session + " (" + rows() + " rows)";
  }
}
