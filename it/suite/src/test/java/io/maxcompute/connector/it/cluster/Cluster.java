package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SqlDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An engine whose workers are JVMs of their own. Its jobs bring their own protobuf. */
interface Cluster extends AutoCloseable {
  static Path jobProtobuf() {
    return Engine.built("it/suite/target/job-jars/protobuf-java.jar");
  }

  SqlDriver driver();

  /** With the settings that every job on this cluster needs. */
  Script script(Map<String, String> options, String sql);

  /**
   * Writes the ids of {@code src}, which has {@code rows} of them, to {@code t} from two tasks.
   * Each attempt draws other values, and so has another order.
   */
  Script write(Map<String, String> options, String verb, int rows);

  List<ProcessHandle> workers();

  /** Every JVM that runs the connector. */
  List<ProcessHandle> jvms();

  /** Kills every worker without warning. Others take their place. */
  void killWorkers() throws IOException;

  /** Kills the Spark driver or the JobManager, which ends the cluster's use. */
  void killCoordinator();

  String workerLogs() throws IOException;

  Path directory();

  @Override
  void close();
}
