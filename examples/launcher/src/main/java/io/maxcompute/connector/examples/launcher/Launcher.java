package io.maxcompute.connector.examples.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.Emulator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the commands that the engines' own scripts would run, bound to 127.0.0.1. The processes
 * keep their files in one folder and log to its {@code log} file.
 */
public final class Launcher {
  private static final String LOOPBACK = "127.0.0.1";
  private static final List<String> SHORT_LIVED =
      List.of("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m", "-XX:+UseSerialGC");

  /** These variables are removed, because they could point a job at a real project or cluster. */
  private static final List<String> FOREIGN_VARIABLES =
      List.of("MAXCOMPUTE_", "ALIBABA_CLOUD_", "SPARK_", "FLINK_", "HADOOP_", "YARN_");

  /** From {@code env.java.opts.all} in the {@code config.yaml} that Flink ships. */
  private static final List<String> FLINK_OPENS =
      List.of(
          "java.lang",
          "java.lang.reflect",
          "java.io",
          "java.net",
          "java.nio",
          "java.text",
          "java.time",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "sun.nio.ch");

  private static final String LOGGING =
      """
      rootLogger.level = WARN
      rootLogger.appenderRef.console.ref = console
      logger.connector.level = INFO
      logger.connector.name = io.maxcompute
      logger.master.level = INFO
      logger.master.name = org.apache.spark.deploy.master
      appender.console.type = Console
      appender.console.name = console
      appender.console.target = SYSTEM_ERR
      appender.console.layout.type = PatternLayout
      appender.console.layout.pattern = %d{HH:mm:ss.SSS} %p %c: %m%n%ex
      """;

  private final Path directory;
  private final Map<String, String> environment = new HashMap<>();
  private Path jdk = Path.of(System.getProperty("java.home"));
  private List<String> tuning = SHORT_LIVED;
  private Function<Engine, Path> connectors = Engine::connector;

  /** Empties the folder first. */
  public Launcher(Path directory) throws IOException {
    this.directory = directory;
    delete(directory);
    Files.createDirectories(temporaryFiles());
    Files.createDirectories(conf());
    Files.writeString(conf().resolve("log4j2.properties"), LOGGING);
  }

  /** Deletes a folder if it exists, without following links. */
  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(file);
        }
      }
    }
  }

  /** Gives jobs the emulator through the variables that the connector reads. */
  public Launcher connectTo(Emulator emulator) {
    environment.put("MAXCOMPUTE_ENDPOINT", emulator.endpoint());
    environment.put("MAXCOMPUTE_PROJECT", Emulator.PROJECT);
    environment.put("ALIBABA_CLOUD_ACCESS_KEY_ID", Emulator.ACCESS_KEY_ID);
    environment.put("ALIBABA_CLOUD_ACCESS_KEY_SECRET", Emulator.ACCESS_KEY_SECRET);
    return this;
  }

  /** Takes the connector's jars from this folder, and not from the checkout's build. */
  public Launcher connectorsIn(Path folder) {
    connectors = engine -> engine.connectorIn(folder);
    return this;
  }

  public Launcher jdk(Path home) {
    jdk = home;
    return this;
  }

  /** Replaces the JVM flags that make a short run start sooner. */
  public Launcher tuning(String... flags) {
    tuning = List.of(flags);
    return this;
  }

  public Path directory() {
    return directory;
  }

  public Path log() {
    return directory.resolve("log");
  }

  public Path temporaryFiles() {
    return directory.resolve("tmp");
  }

  public ProcessBuilder java(List<String> arguments) {
    List<String> command = new ArrayList<>(List.of(jdk.resolve("bin/java").toString()));
    command.addAll(tuning);
    command.add("-Djava.io.tmpdir=" + temporaryFiles());
    command.addAll(arguments);
    return process(command);
  }

  /** {@code spark-submit --jars CONNECTOR ARGUMENTS}. */
  public ProcessBuilder sparkSubmit(Engine engine, List<String> arguments) throws IOException {
    String flags = String.join(" ", tuning) + " \"-Djava.io.tmpdir=" + temporaryFiles() + '"';
    List<String> all =
        new ArrayList<>(List.of("--jars", connectors.apply(engine).toUri().toString()));
    for (String setting :
        List.of(
            "spark.ui.enabled=false",
            "spark.driver.extraJavaOptions=" + flags,
            "spark.executor.extraJavaOptions=" + flags)) {
      all.addAll(List.of("--conf", setting));
    }
    all.addAll(arguments);
    return sparkClass(engine, "org.apache.spark.deploy.SparkSubmit", all);
  }

  /** {@code spark-class}: Spark's launcher prints the command, with the JVM flags that it wants. */
  public ProcessBuilder sparkClass(Engine engine, String mainClass, List<String> arguments)
      throws IOException {
    Path jars = directory.resolve("jars");
    if (!Files.exists(jars)) {
      Files.createSymbolicLink(jars, engine.libraries());
    }
    environment.put("SPARK_HOME", directory.toString());
    environment.put("SPARK_SCALA_VERSION", engine == Engine.SPARK_3_5 ? "2.12" : "2.13");
    environment.put("SPARK_LOCAL_IP", LOOPBACK);
    environment.put("SPARK_LOCAL_HOSTNAME", LOOPBACK);
    environment.put("SPARK_DAEMON_JAVA_OPTS", String.join(" ", tuning));
    ProcessBuilder launcher =
        java(List.of("-cp", jars + "/*", "org.apache.spark.launcher.Main", mainClass));
    launcher.command().addAll(arguments);
    String printed = new String(launcher.start().getInputStream().readAllBytes(), UTF_8);
    int start = printed.indexOf("\0\n");
    if (start < 0) {
      throw new IOException("Spark's launcher printed no command. See " + log());
    }
    return process(List.of(printed.substring(start + 2).split("\0")));
  }

  /** Writes Flink's {@code config.yaml}. */
  public Launcher flinkConfig(Map<String, String> settings) throws IOException {
    Map<String, String> all = new TreeMap<>(settings);
    for (String key :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.address",
            "rest.bind-address")) {
      all.put(key, LOOPBACK);
    }
    all.putIfAbsent("rest.bind-port", "0");
    // After this time, 5 minutes by default, a stream that finds no free slot fails at once and
    // does not wait.
    all.putIfAbsent("resourcemanager.standalone.start-up-time", "1 d");
    Files.write(
        conf().resolve("config.yaml"),
        all.entrySet().stream().map(each -> each.getKey() + ": " + each.getValue()).toList());
    environment.put("FLINK_CONF_DIR", conf().toString());
    return this;
  }

  /** {@code flink run --target local}. */
  public ProcessBuilder flinkRun(Engine engine, String mainClass, List<String> arguments) {
    ProcessBuilder client =
        flink(engine, List.of(), "org.apache.flink.client.cli.CliFrontend", List.of("run"));
    client.command().addAll(List.of("--target", "local", "--class", mainClass));
    client.command().add(engine.examples().toString());
    client.command().addAll(arguments);
    return client;
  }

  /** A JVM of Flink's, with the connector in {@code lib/}, after {@link #flinkConfig}. */
  public ProcessBuilder flink(
      Engine engine, List<Path> moreJars, String mainClass, List<String> arguments) {
    List<String> command = new ArrayList<>();
    FLINK_OPENS.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.add("--add-exports=java.base/sun.net.util=ALL-UNNAMED");
    command.add("-Dlog4j.configurationFile=" + conf().resolve("log4j2.properties").toUri());
    List<Path> jars =
        new ArrayList<>(List.of(connectors.apply(engine), engine.libraries().resolve("*")));
    jars.addAll(moreJars);
    command.addAll(List.of("-cp", classPath(jars), mainClass));
    command.addAll(arguments);
    return java(command);
  }

  public static String classPath(List<Path> jars) {
    return jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }

  private Path conf() {
    return directory.resolve("conf");
  }

  private ProcessBuilder process(List<String> command) {
    ProcessBuilder process = new ProcessBuilder(new ArrayList<>(command));
    Map<String, String> variables = process.environment();
    variables.keySet().removeIf(name -> FOREIGN_VARIABLES.stream().anyMatch(name::startsWith));
    variables.putAll(environment);
    variables.put("JAVA_HOME", jdk.toString());
    return process
        .directory(directory.toFile())
        .redirectError(ProcessBuilder.Redirect.appendTo(log().toFile()));
  }
}
