package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import io.maxcompute.connector.it.remote.Await;
import io.maxcompute.connector.it.remote.Jvms;
import io.maxcompute.connector.it.remote.Remote;
import io.maxcompute.connector.it.remote.Tethered;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spark's {@code local-cluster}. */
final class SparkCluster implements Cluster {
  private final Engine engine;
  private final Launcher launcher;
  private final Remote<SparkDriver> driver;
  private final List<Process> otherHosts = new ArrayList<>();
  private final List<ProcessHandle> orphans = new ArrayList<>();

  SparkCluster(Launcher launcher, Engine engine, int executors, boolean kryo) throws IOException {
    this.engine = engine;
    this.launcher = launcher;
    driver =
        Drivers.spark(
            launcher,
            engine,
            "local-cluster[" + executors + ",6,1024]",
            "spark.serializer=org.apache.spark.serializer."
                + (kryo ? "Kryo" : "Java")
                + "Serializer",
            "spark.driver.extraClassPath=" + Cluster.jobProtobuf(),
            "spark.executor.extraClassPath=" + Cluster.jobProtobuf(),
            // This does nothing until there is a second host.
            "spark.speculation=true",
            "spark.speculation.quantile=0.5",
            "spark.speculation.multiplier=1",
            "spark.speculation.efficiency.enabled=false");
    Await.until("the executors", () -> driver.get().executors() == executors);
  }

  /**
   * Spark speculates only on another host, so this worker calls itself localhost instead of
   * 127.0.0.1.
   */
  void addHost() throws IOException {
    int executors = driver.get().executors();
    String master =
        Pattern.compile("Starting Spark master at (\\S+)")
            .matcher(Files.readString(launcher.log()))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    String main = "org.apache.spark.deploy.worker.Worker";
    ProcessBuilder worker =
        launcher.sparkClass(
            engine,
            main,
            List.of(
                "--host",
                "localhost",
                "--cores",
                "1",
                "--memory",
                "1g",
                "--webui-port",
                "0",
                master));
    List<String> command = worker.command();
    command.add(command.indexOf(main), Tethered.class.getName());
    int classPath = command.indexOf("-cp") + 1;
    command.set(classPath, command.get(classPath) + File.pathSeparator + Drivers.suiteJar());
    otherHosts.add(worker.start());
    Await.until("the new host's executor", () -> driver.get().executors() > executors);
  }

  @Override
  public SparkDriver driver() {
    return driver.get();
  }

  @Override
  public Script script(Map<String, String> options, String sql) {
    return Script.of(options, sql);
  }

  @Override
  public Script write(Map<String, String> options, String verb, int rows) {
    return script(
        options,
        "INSERT %s t SELECT id, reflect('java.util.UUID', 'randomUUID') AS v FROM range(0, %d, 1, 2) SORT BY v"
            .formatted(verb, rows));
  }

  @Override
  public List<ProcessHandle> workers() {
    // The driver also starts short shell commands.
    return driver
        .process()
        .children()
        .filter(child -> child.info().command().orElse("").endsWith("java"))
        .toList();
  }

  @Override
  public List<ProcessHandle> jvms() {
    return Stream.concat(Stream.of(driver.process()), workers().stream()).toList();
  }

  @Override
  public void killWorkers() {
    Jvms.kill(workers());
  }

  @Override
  public void killCoordinator() {
    orphans.addAll(workers());
    driver.process().destroyForcibly();
    driver.process().onExit().join();
  }

  @Override
  public String workerLogs() throws IOException {
    StringBuilder logs = new StringBuilder();
    try (Stream<Path> files = Files.walk(directory().resolve("work"))) {
      for (Path log : files.filter(file -> file.endsWith("stderr")).toList()) {
        logs.append(Files.readString(log));
      }
    }
    return logs.toString();
  }

  @Override
  public Path directory() {
    return launcher.directory();
  }

  @Override
  public void close() {
    driver.close();
    otherHosts.forEach(Jvms::killWithDescendants);
    Jvms.kill(orphans);
  }
}
