package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Arguments;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.SqlDriver;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;

/** Looks for statements that mean one thing on MaxCompute and another on an engine's own tables. */
public final class Twins {
  private static final String USAGE =
      """
      Usage: it/twins [STATEMENTS] [--engine LINES] [--seed N] [--jars FOLDER] [--storage] [--keep-going] [--no-shrink]
             it/twins --replay FILE [--jars FOLDER]
        STATEMENTS      how many must give the same on both twins, on each line (300)
        --engine LINES  some of spark-3.5,spark-4,flink-1.20,flink-2 (all)
        --seed N        the first script's seed; each next script takes the next number (random)
        --jars FOLDER   takes the connector's jars from there, such as those of a release
        --storage       sets storage.quota, so that tables are read through the Storage API
        --keep-going    goes on with the next script after a difference
        --no-shrink     saves a script that shows a difference as it is
        --replay FILE   runs a saved script""";

  /** From this many statements on, the optimising compiler saves more time than it takes. */
  private static final int LONG_RUN = 1000;

  /** Each statement loads classes and makes garbage. */
  private static final List<String> TUNING =
      List.of(
          "-XX:+IgnoreUnrecognizedVMOptions",
          "-XX:ReservedCodeCacheSize=400m",
          "-XX:+UseSerialGC",
          "-XX:+UseTransparentHugePages",
          "-XX:MetaspaceSize=500m",
          "-Xms1500m",
          "-Xmn600m");

  private Twins() {}

  public static void main(String[] args) throws IOException {
    Arguments arguments = new Arguments(USAGE, args);
    long seed =
        arguments.value("--seed", Long::valueOf, new SplittableRandom().nextLong(1_000_000_000));
    List<Engine> engines = arguments.value("--engine", Twins::engines, List.of(Engine.values()));
    Optional<Path> jars = path(arguments, "--jars");
    Optional<Path> replay = path(arguments, "--replay");
    boolean storage = arguments.flag("--storage");
    boolean keepGoing = arguments.flag("--keep-going");
    boolean shrink = !arguments.flag("--no-shrink");
    List<Integer> counts = arguments.rest(Integer::valueOf);
    int statements = counts.isEmpty() ? 300 : counts.get(0);
    arguments.require(
        counts.size() <= 1 && statements > 0, "Give one number of statements, above 0.");
    if (replay.isPresent()) {
      arguments.require(
          Files.isRegularFile(replay.get()), "There is no file " + replay.get() + ".");
      System.exit(replay(ScriptFile.parse(Files.readString(replay.get())), jars) ? 0 : 1);
    }

    boolean same = true;
    for (Engine engine : engines) {
      System.out.printf("Running %d statements on %s from seed %d.%n", statements, engine, seed);
      long start = System.nanoTime();
      try (Remote<? extends SqlDriver> remote = start(engine, jars, statements)) {
        Summary summary =
            new ScriptRunner(engine, remote.get())
                .log(System.out::println)
                .storageApi(storage)
                .keepGoing(keepGoing)
                .shrink(shrink)
                .run(seed, statements);
        System.out.printf(
            "%s%nThat took %d s, and %d s of the engine's CPU.%n%n",
            summary,
            Duration.ofNanos(System.nanoTime() - start).toSeconds(),
            Duration.ofNanos(remote.cpuNanos()).toSeconds());
        same &= summary.differences().isEmpty();
      }
    }
    System.exit(same ? 0 : 1);
  }

  private static boolean replay(ScriptFile script, Optional<Path> jars) throws IOException {
    try (Remote<? extends SqlDriver> remote =
        start(script.engine(), jars, script.statements().size())) {
      Outcome outcome = new ScriptRunner(script.engine(), remote.get()).replay(script.statements());
      System.out.println(outcome.verdict() + " " + outcome.detail());
      return !outcome.verdict().isDifference();
    }
  }

  private static Remote<? extends SqlDriver> start(
      Engine engine, Optional<Path> jars, int statements) throws IOException {
    Launcher launcher = Drivers.launcher("twins-" + engine);
    jars.ifPresent(launcher::connectorsIn);
    List<String> flags = new ArrayList<>(TUNING);
    if (statements < LONG_RUN) {
      flags.add("-XX:TieredStopAtLevel=1");
    }
    launcher.tuning(flags.toArray(String[]::new));
    return Drivers.local(launcher, engine);
  }

  private static Optional<Path> path(Arguments arguments, String name) {
    return arguments.value(name, text -> Optional.of(Path.of(text)), Optional.empty());
  }

  private static List<Engine> engines(String labels) {
    return Arrays.stream(labels.split(",")).map(Engine::named).toList();
  }
}
