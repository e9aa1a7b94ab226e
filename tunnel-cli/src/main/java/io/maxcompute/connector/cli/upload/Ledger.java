package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.write.TaskResult;
import io.maxcompute.connector.common.write.WriteHandle;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** What a session has sent so far, kept on disk so that it outlives a killed process. */
final class Ledger {
  private static final int VERSION = 1;
  private static final String HANDLE = "write";
  private static final String SENT = "sent_";
  private static final String COMMIT = "commit-blocks";

  /** A block that the service holds. */
  record Sent(TaskResult result, long discarded) {}

  private final Session session;

  Ledger(Session session) {
    this.session = session;
  }

  Optional<WriteHandle> handle() throws IOException {
    return session.read(HANDLE).map(WriteHandle::fromBytes);
  }

  void begin(WriteHandle handle) throws IOException {
    session.write(HANDLE, handle.toBytes());
  }

  Optional<Sent> sent(int block) throws IOException {
    return session
        .read(SENT + block)
        .map(
            bytes ->
                StoredForm.fromBytes(
                    "a sent block",
                    VERSION,
                    bytes,
                    in -> {
                      long discarded = in.readLong();
                      byte[] result = new byte[Math.min(bytes.length, Math.max(0, in.readInt()))];
                      in.readFully(result);
                      return new Sent(TaskResult.fromBytes(result), discarded);
                    }));
  }

  void add(Sent sent) throws IOException {
    session.write(
        SENT + sent.result().task(),
        StoredForm.toBytes(
            VERSION,
            sent.result().toBytes(),
            (result, out) -> {
              out.writeLong(sent.discarded());
              out.writeInt(result.length);
              out.write(result);
            }));
  }

  /** The number of blocks, if a commit of them may have reached the service. */
  Optional<Integer> commitInDoubt() {
    return session.find(COMMIT).filter(blocks -> !blocks.isEmpty()).map(Integer::valueOf);
  }

  void beginCommit(int blocks) throws IOException {
    session.set(Map.of(COMMIT, String.valueOf(blocks)));
  }

  /** Records that nothing was published. */
  void cancelCommit() throws IOException {
    session.set(Map.of(COMMIT, ""));
  }

  /** Forgets the write, so that the next one starts from nothing. */
  void clear() throws IOException {
    cancelCommit();
    session.delete(SENT);
    session.delete(HANDLE);
  }
}
