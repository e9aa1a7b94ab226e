package io.maxcompute.connector.it.driver;

import java.io.Serializable;
import java.util.List;
import java.util.Set;

/** Scripts run in batch mode unless they set {@code execution.runtime-mode}. */
public interface FlinkDriver extends SqlDriver {
  /**
   * One record of a changelog.
   *
   * @param kind the name of a Flink {@code RowKind}
   */
  record Change(String kind, long id, String value, String partition) implements Serializable {}

  /**
   * Runs the script over a view {@code changes(id, v, ds)} that replays from checkpoints.
   *
   * @param crashes the positions before which the source's task fails, once each
   */
  void replay(Script script, List<Change> changes, Set<Integer> crashes);

  /** Of a job that has ended. */
  record Checkpoints(long completed, long longestMillis) implements Serializable {}

  /** Runs a bounded script in streaming mode. It needs the embedded cluster. */
  Checkpoints stream(Script script);

  /** What the latest job gave the baseline connector's {@code digest} sink. */
  String digest();
}
