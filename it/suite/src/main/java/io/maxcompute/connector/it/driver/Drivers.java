package io.maxcompute.connector.it.driver;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts drivers on stock engines with the packaged connector. */
public final class Drivers {
  private static final String PACKAGE = "io.maxcompute.connector.it.";

  private Drivers() {}

  public static Path suiteJar() {
    return Engine.built("it/suite/target/maxcompute-it-suite.jar");
  }

  /** A launcher with an empty folder of this name under {@code target/runs}. */
  public static Launcher launcher(String name) throws IOException {
    return new Launcher(Engine.root().resolve("target/runs").resolve(name));
  }

  /** Settings are {@code key=value}. */
  public static Remote<SparkDriver> spark(
      Launcher launcher, Engine engine, String master, String... settings) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("--master", master));
    for (String setting : settings) {
      arguments.addAll(List.of("--conf", setting));
    }
    arguments.addAll(List.of("--class", PACKAGE + "spark.SparkMain", suiteJar().toString()));
    return new Remote<>(launcher.sparkSubmit(engine, arguments), SparkDriver.class);
  }

  /** A client with a cluster in the same JVM. */
  public static Remote<FlinkDriver> embeddedFlink(
      Launcher launcher, Engine engine, List<Path> moreJars, Map<String, String> settings)
      throws IOException {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent("taskmanager.memory.managed.size", "2g");
    all.putIfAbsent("taskmanager.memory.network.min", "128m");
    all.putIfAbsent("taskmanager.memory.network.max", "128m");
    all.putIfAbsent("taskmanager.network.sort-shuffle.min-buffers", "32");
    return flink(launcher.flinkConfig(all), engine, moreJars, "embedded");
  }

  /** A client of the cluster that the launcher's Flink configuration names. */
  public static Remote<FlinkDriver> flinkClient(Launcher launcher, Engine engine)
      throws IOException {
    return flink(launcher, engine, List.of(), "client");
  }

  /** An engine in one JVM that runs several tiny jobs at once, and retries their tasks. */
  public static Remote<? extends SqlDriver> local(String purpose, Engine engine)
      throws IOException {
    return local(launcher(purpose + "-" + engine), engine);
  }

  public static Remote<? extends SqlDriver> local(Launcher launcher, Engine engine)
      throws IOException {
    return engine.isSpark()
        ? spark(
            launcher,
            engine,
            "local[16,2]",
            "spark.driver.memory=2g",
            "spark.sql.shuffle.partitions=2",
            // Lets sessions share their generated code.
            "spark.sql.artifact.isolation.enabled=false")
        : embeddedFlink(
            launcher,
            engine,
            List.of(),
            Map.of(
                "taskmanager.numberOfTaskSlots",
                "32",
                // A slot that arrives after its job has ended stays taken for this long.
                "taskmanager.slot.timeout",
                "30 s"));
  }

  private static Remote<FlinkDriver> flink(
      Launcher launcher, Engine engine, List<Path> moreJars, String mode) throws IOException {
    List<Path> jars = new ArrayList<>(List.of(suiteJar()));
    jars.addAll(moreJars);
    return new Remote<>(
        launcher.flink(engine, jars, PACKAGE + "flink.FlinkMain", List.of(mode)),
        FlinkDriver.class);
  }
}
