package io.maxcompute.connector.it.cluster;

import static java.util.Map.entry;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.FlinkDriver;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.remote.Jvms;
import io.maxcompute.connector.it.remote.Remote;
import io.maxcompute.connector.it.remote.Tethered;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A standalone session cluster: a JobManager, two TaskManagers and a client. */
final class FlinkCluster implements Cluster {
  /** Flink's start script works these out. */
  private static final Map<String, String> RESOURCES =
      Map.ofEntries(
          entry("taskmanager.cpu.cores", "1"),
          entry("taskmanager.numberOfTaskSlots", "8"),
          entry("taskmanager.memory.framework.heap.size", "128m"),
          entry("taskmanager.memory.framework.off-heap.size", "128m"),
          entry("taskmanager.memory.task.heap.size", "512m"),
          entry("taskmanager.memory.task.off-heap.size", "0m"),
          entry("taskmanager.memory.network.min", "128m"),
          entry("taskmanager.memory.network.max", "128m"),
          entry("taskmanager.memory.managed.size", "512m"),
          entry("taskmanager.memory.jvm-metaspace.size", "256m"),
          entry("taskmanager.memory.jvm-overhead.min", "192m"),
          entry("taskmanager.memory.jvm-overhead.max", "192m"));

  private final Engine engine;
  private final Launcher launcher;
  private final Process jobManager;
  private final List<Process> taskManagers = new ArrayList<>();
  private final Remote<FlinkDriver> client;

  FlinkCluster(Launcher launcher, Engine engine) throws IOException {
    this.engine = engine;
    this.launcher = launcher;
    Map<String, String> config = new HashMap<>(RESOURCES);
    try (ServerSocket rest = freePort();
        ServerSocket rpc = freePort()) {
      config.put("rest.port", Integer.toString(rest.getLocalPort()));
      config.put("rest.bind-port", Integer.toString(rest.getLocalPort()));
      config.put("jobmanager.rpc.port", Integer.toString(rpc.getLocalPort()));
    }
    config.put("taskmanager.network.sort-shuffle.min-buffers", "32");
    config.put("heartbeat.interval", "500 ms");
    config.put("cluster.registration.error-delay", "200 ms");
    config.put("rest.retry.delay", "500 ms");
    config.put("rest.retry.max-attempts", "240");
    launcher.flinkConfig(config);
    jobManager = daemon("entrypoint.StandaloneSessionClusterEntrypoint").start();
    startTaskManagers();
    client = Drivers.flinkClient(launcher, engine);
  }

  @Override
  public FlinkDriver driver() {
    return client.get();
  }

  @Override
  public Script script(Map<String, String> options, String sql) {
    return Script.of(options, sql)
        .with("pipeline.jars", Cluster.jobProtobuf().toUri().toString())
        .with("parallelism.default", "2")
        .withRestarts("30", "1 s");
  }

  @Override
  public Script write(Map<String, String> options, String verb, int rows) {
    return script(
        options,
        "INSERT "
            + verb
            + " t /*+ OPTIONS('sink.parallelism' = '2') */ SELECT id, UUID() AS v FROM src ORDER BY v");
  }

  @Override
  public List<ProcessHandle> workers() {
    return taskManagers.stream().map(Process::toHandle).toList();
  }

  @Override
  public List<ProcessHandle> jvms() {
    return Stream.concat(Stream.of(jobManager.toHandle()), workers().stream()).toList();
  }

  @Override
  public void killWorkers() throws IOException {
    taskManagers.forEach(Jvms::killWithDescendants);
    taskManagers.clear();
    startTaskManagers();
  }

  @Override
  public void killCoordinator() {
    Jvms.killWithDescendants(jobManager);
  }

  @Override
  public String workerLogs() throws IOException {
    return Files.readString(workerLog());
  }

  @Override
  public Path directory() {
    return launcher.directory();
  }

  @Override
  public void close() {
    client.close();
    killCoordinator();
    taskManagers.forEach(Jvms::killWithDescendants);
  }

  private void startTaskManagers() throws IOException {
    while (taskManagers.size() < 2) {
      taskManagers.add(
          daemon("taskexecutor.TaskManagerRunner")
              .redirectError(ProcessBuilder.Redirect.appendTo(workerLog().toFile()))
              .start());
    }
  }

  private ProcessBuilder daemon(String main) {
    List<String> arguments =
        List.of(
            "org.apache.flink.runtime." + main,
            "--configDir",
            directory().resolve("conf").toString());
    return launcher
        .flink(engine, List.of(Drivers.suiteJar()), Tethered.class.getName(), arguments)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD);
  }

  private Path workerLog() {
    return directory().resolve("taskmanagers.log");
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
  }
}
