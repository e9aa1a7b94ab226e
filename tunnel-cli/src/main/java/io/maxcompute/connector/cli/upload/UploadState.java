package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a session has sent so far, kept on disk so that it outlives a killed process. */
final class UploadState {
  private static final int VERSION = 1;
  private static final String HANDLE = "write";
  private static final String SENT = "sent_";
  private static final String COMMIT = "commit-blocks";
  private static final String UPSERTS = "upserts";

  /** A block that the service holds. */
  record SentBlock(TaskResult result, long discarded) {}

  private final Session session;

  UploadState(Session session) {
    this.session = session;
  }

  Optional<WriteHandle> handle() throws IOException {
    return session.read(HANDLE).map(WriteHandle::fromBytes);
  }

  void begin(WriteHandle handle) throws IOException {
    session.write(HANDLE, handle.toBytes());
  }

  Optional<SentBlock> sent(int block) throws IOException {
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
                      return new SentBlock(TaskResult.fromBytes(result), discarded);
                    }));
  }

  /** The results of all blocks that are recorded, in their order. */
  List<TaskResult> results() throws IOException {
    List<TaskResult> results = new ArrayList<>();
    for (String name : session.names(SENT)) {
      sent(Integer.parseInt(name.substring(SENT.length())))
          .ifPresent(sent -> results.add(sent.result()));
    }
    results.sort(Comparator.comparingInt(TaskResult::task));
    return results;
  }

  void add(SentBlock sent) throws IOException {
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

  /** Whether a run has begun a commit, and has not seen it fail. */
  boolean mayHavePublished() throws IOException {
    return commitInDoubt().isPresent() || upserts().isPresent();
  }

  /** The upsert sessions whose commit has begun. Absent unless some may have been published. */
  Optional<List<PendingUpsert>> upserts() throws IOException {
    return session
        .read(UPSERTS)
        .map(
            bytes ->
                StoredForm.fromBytes(
                    "the upsert sessions",
                    VERSION,
                    bytes,
                    list ->
                        StoredForm.readList(
                            list,
                            in -> {
                              byte[] pending = new byte[in.readUnsignedShort()];
                              in.readFully(pending);
                              return PendingUpsert.fromBytes(pending);
                            })));
  }

  void beginUpserts(List<PendingUpsert> sessions) throws IOException {
    session.write(
        UPSERTS,
        StoredForm.toBytes(
            VERSION,
            sessions,
            (all, list) ->
                StoredForm.writeList(
                    all,
                    list,
                    (pending, out) -> {
                      byte[] bytes = pending.toBytes();
                      out.writeShort(bytes.length);
                      out.write(bytes);
                    })));
  }

  /** Records that no upsert was published. */
  void cancelUpserts() throws IOException {
    session.delete(UPSERTS);
  }

  /** Forgets the write, so that the next one starts from nothing. */
  void clear() throws IOException {
    cancelCommit();
    session.delete(SENT);
    session.delete(HANDLE);
    if (upserts().isPresent()) {
      beginUpserts(List.of());
    }
  }
}
