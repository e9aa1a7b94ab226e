package io.maxcompute.connector.it.driver;

import java.util.Map;

/**
 * Its SQL also has {@code hang_once(id)}, which blocks the first attempt at task 0 until killed.
 */
public interface SparkDriver extends SqlDriver {
  /** A setting of a stream's script: the number of tasks over which its rows are spread. */
  String STREAM_TASKS = "harness.stream.tasks";

  /** Writes the query's rows through {@code DataFrameWriter.save}. */
  void save(Script query, String format, String mode, Map<String, String> options);

  /** Plans the query without running it, and returns its number of tasks. */
  int plan(Script query);

  /** Streams the partitions that one table has now into another. The script is only settings. */
  void stream(Script settings, Map<String, String> source, Map<String, String> sink);

  /** The number of executors that have registered. */
  int executors();
}
