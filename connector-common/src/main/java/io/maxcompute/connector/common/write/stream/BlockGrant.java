package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.write.block.Block;
import io.maxcompute.connector.common.write.block.BlockSender;

/** One block of a session that the tasks of a micro-batch share. No other attempt gets its id. */
public record BlockGrant(UploadSession session, int id, boolean addedColumns) {
  private static final int VERSION = 1;

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (grant, out) -> {
          session.write(out);
          out.writeInt(id);
          out.writeBoolean(addedColumns);
        });
  }

  public static BlockGrant fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a block's grant",
        VERSION,
        bytes,
        in -> new BlockGrant(UploadSession.read(in), in.readInt(), in.readBoolean()));
  }

  PendingSession send(BlockSender sender, Block block) {
    return sender.send(session, id, block, addedColumns, 0);
  }
}
