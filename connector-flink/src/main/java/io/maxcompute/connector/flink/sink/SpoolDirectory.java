package io.maxcompute.connector.flink.sink;

import java.lang.reflect.Method;
import java.nio.file.Path;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the one of Flink's temporary folders, {@code io.tmp.dirs}, that a task spools to. */
final class SpoolDirectory {
  private static final Logger LOG = LoggerFactory.getLogger(SpoolDirectory.class);

  private SpoolDirectory() {}

  static Path of(StreamingRuntimeContext task) {
    String[] folders = task.getTaskManagerRuntimeInfo().getTmpDirectories();
    return Path.of(folders[task.getTaskInfo().getIndexOfThisSubtask() % folders.length]);
  }

  /** A writer's context has the task's, but no public way to it. */
  static Path of(WriterInitContext writer) {
    try {
      Method runtimeContext =
          writer.getClass().getSuperclass().getDeclaredMethod("getRuntimeContext");
      runtimeContext.setAccessible(true);
      return of((StreamingRuntimeContext) runtimeContext.invoke(writer));
    } catch (ReflectiveOperationException | ClassCastException e) {
      LOG.warn(
          "Spooling under java.io.tmpdir, since this Flink does not show its io.tmp.dirs: {}",
          e.toString());
      return Path.of(System.getProperty("java.io.tmpdir"));
    }
  }
}
