package io.maxcompute.connector.it.driver;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A long-lived Spark driver or Flink client. Calls return when their job has ended. Its SQL also
 * has {@code class_source(name)}: the jar from which the worker's job code loads that class.
 */
public interface SqlDriver {
  void execute(Script script);

  /** The values are of the plain Java types that the emulator uses. */
  List<List<@Nullable Object>> query(Script script);

  /** Runs commands in the {@link Session} of this name, which starts with its first call. */
  Result run(String session, List<String> commands);

  void endSession(String session);

  /** Cancels the script's job, if it is running. */
  void cancel(String scriptId);

  /** The bytes of heap in use after a full collection. */
  long liveHeap();
}
