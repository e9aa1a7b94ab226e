package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.Uploads;
import java.io.Serializable;

/**
 * Which block ids belong to which task. A task owns a fixed range, so that a retry can replace all
 * that an earlier attempt sent.
 *
 * @param inlineBytes the most that a task hands back with its result, instead of sending a block
 */
public record BlockLayout(int blocksPerSession, int blocksPerTask, long inlineBytes)
    implements Serializable {
  /** Larger outputs are worth their block, and Spark returns them by a slower way. */
  private static final long MOST_INLINE_BYTES = 1 << 20;

  /** One block for each task, however small. */
  public static BlockLayout oneBlockEach(int blocksPerSession) {
    return new BlockLayout(blocksPerSession, 1, 0);
  }

  /**
   * Several blocks for each task while all of them fit one window of the service's limit.
   *
   * @param resultBytes how many bytes of rows the engine can take in all results together
   */
  public static BlockLayout of(Settings settings, int tasks, long resultBytes) {
    int perSession = settings.get(Options.MAX_BLOCKS);
    int fitting = Math.min(perSession, Uploads.BLOCKS_PER_FIVE_MINUTES) / Math.max(1, tasks);
    return new BlockLayout(
        perSession,
        Math.max(1, Math.min(settings.get(Options.SINK_STREAMS), fitting)),
        Math.min(MOST_INLINE_BYTES, resultBytes / Math.max(1, tasks)));
  }

  public int tasksPerSession() {
    return blocksPerSession / blocksPerTask;
  }

  public int sessionIndex(int task) {
    return task / tasksPerSession();
  }

  public int firstBlock(int task) {
    return task % tasksPerSession() * blocksPerTask;
  }
}
