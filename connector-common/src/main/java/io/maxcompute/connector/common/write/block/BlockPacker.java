package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.InlineRows;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.WriteHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;

/**
 * Uploads the rows that tasks handed back, as few blocks. Each takes the id of the first task in
 * it, which sent none of its own. The same results give the same blocks, so it is safe to repeat.
 */
public final class BlockPacker {
  /** No task has this attempt number, so packed blocks get a version of their own. */
  private static final long ATTEMPT = Integer.MAX_VALUE - 1;

  private record Pack(int firstTask, PackedBlock block) {}

  private final MaxCompute service;
  private final List<Column> columns;

  public BlockPacker(MaxCompute service, List<Column> columns) {
    this.service = service;
    this.columns = columns;
  }

  /** Sends nothing to a session that an earlier attempt has committed. */
  public List<PendingSession> send(WriteHandle handle, JobOutput output) {
    BlockSender sender = new BlockSender(service);
    return Threads.callEach(
        packs(output.inline()),
        pack -> {
          UploadSession session = handle.sessionOf(pack.firstTask());
          int id = handle.layout().firstBlock(pack.firstTask());
          try {
            if (!output.rerun() && UploadCommit.state(service, session) == SessionState.OPEN) {
              return sender.send(session, id, pack.block(), handle.addedColumns(), ATTEMPT);
            }
          } catch (ServiceException e) {
            if (!e.isNotFound() && !e.hasCode("StatusConflict")) {
              throw e;
            }
          }
          // The commit finds out how the session ended, and whether it holds these rows.
          return BlockSender.firstAttempt(session, id, pack.block());
        });
  }

  /** At most {@code sink.streams} blocks of about the same size, in the order of the tasks. */
  private List<Pack> packs(SortedMap<Integer, InlineRows> inline) {
    long total = inline.values().stream().mapToLong(rows -> rows.body().length).sum();
    long target =
        Math.max(
            TaskBlocks.SMALLEST_BLOCK_BYTES,
            total / service.settings().get(Options.SINK_STREAMS) + 1);
    List<Pack> packs = new ArrayList<>();
    long filled = target;
    for (Map.Entry<Integer, InlineRows> each : inline.entrySet()) {
      if (filled >= target) {
        packs.add(new Pack(each.getKey(), new PackedBlock(columns, new ArrayList<>())));
        filled = 0;
      }
      packs.get(packs.size() - 1).block().parts().add(each.getValue());
      filled += each.getValue().body().length;
    }
    return packs;
  }
}
