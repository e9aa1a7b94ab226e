package io.maxcompute.connector.it.chaos;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Arguments;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.driver.SqlDriver;
import io.maxcompute.connector.it.remote.Await;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Runs tiny jobs under faults. A seed fixes the engine, the job, its rows, and the fault that the
 * nth request of each kind meets. Which task sends that request is up to the engine.
 */
public final class Chaos {
  private static final String USAGE =
      """
      Usage: it/chaos [RUNS] [--seed N] [--same] [--storage]
        RUNS       how many jobs to run (100)
        --seed N   the first job's seed; each next job takes the next number (random)
        --storage  sets storage.quota, so that tables are read through the Storage API
        --same     gives every job that same seed, to catch a failure that depends on timing""";

  /** Runs mostly wait, for a stall or a back-off, so several share the cores. */
  private static final int RUNS_AT_ONCE = 8;

  /** Only one cycle in this many kills a process, because starting a JVM takes seconds. */
  private static final int CYCLES_FOR_A_PROCESS = 4;

  private Chaos() {}

  public static void main(String[] args) throws IOException {
    Arguments arguments = new Arguments(USAGE, args);
    long first =
        arguments.value("--seed", Long::valueOf, new SplittableRandom().nextLong(1_000_000_000));
    int step = arguments.flag("--same") ? 0 : 1;
    boolean storage = arguments.flag("--storage");
    List<Integer> counts = arguments.rest(Integer::valueOf);
    int runs = counts.isEmpty() ? 100 : counts.get(0);
    arguments.require(counts.size() <= 1 && runs > 0, "Give one number of runs, above 0.");

    List<Long> seeds = LongStream.range(0, runs).map(i -> first + i * step).boxed().toList();
    System.out.println(
        "Running "
            + runs
            + " jobs from seed "
            + first
            + ". The engines log to target/runs/chaos-*/log.");
    Map<Engine, Remote<? extends SqlDriver>> engines = new EnumMap<>(Engine.class);
    for (Engine engine : seeds.stream().map(Chaos::engine).distinct().toList()) {
      engines.put(engine, Drivers.local("chaos", engine));
    }
    Summary summary = run(seeds, storage, engine -> requireNonNull(engines.get(engine)).get());
    engines.values().forEach(Remote::close);
    System.out.println(summary);
    System.exit(summary.violations().isEmpty() ? 0 : 1);
  }

  public static Summary run(
      List<Long> seeds, boolean storage, Function<Engine, SqlDriver> drivers) {
    Summary summary = new Summary();
    ExecutorService pool = Executors.newFixedThreadPool(RUNS_AT_ONCE);
    List<CompletableFuture<Void>> runs = new ArrayList<>();
    for (long seed : seeds) {
      SqlDriver driver = drivers.apply(engine(seed));
      runs.add(CompletableFuture.runAsync(() -> run(seed, storage, driver, summary), pool));
    }
    pool.shutdown();
    runs.forEach(CompletableFuture::join);
    return summary;
  }

  private static Engine engine(long seed) {
    return Engine.values()[Math.floorMod(seed, Engine.values().length)];
  }

  private static void run(long seed, boolean storage, SqlDriver driver, Summary summary) {
    try (Emulator emulator = Emulator.start()) {
      Run run = new Run(new SplittableRandom(seed), engine(seed), driver, emulator);
      if (storage) {
        run.useStorageApi();
      }
      Job job = Job.of(seed, run.engine);
      AtomicReference<Outcome> outcome = new AtomicReference<>(Outcome.VIOLATION);
      try {
        Await.inBackground(() -> outcome.set(play(seed, job, run))).join();
      } catch (CompletionException e) {
        summary.addViolation(
            "Seed %d (%s): %s%nRun it again with: it/chaos 8 --seed %1$d --same%4$s"
                .formatted(seed, run, e.getCause(), storage ? " --storage" : ""));
      }
      summary.add(job, requireNonNull(outcome.get()), run.faultsInjected());
      for (Request read : emulator.requests(Operation.READ_STORAGE)) {
        run.covered.add(
            "a Storage API read by " + (read.params().containsKey("Index") ? "splits" : "rows"));
      }
      summary.addCovered(run.covered);
    }
  }

  private static Outcome play(long seed, Job job, Run run) {
    try {
      return switch (job) {
        case SPARK_WRITE, FLINK_WRITE -> new BatchWrite(run, false).run();
        case SPARK_UPSERT, FLINK_UPSERT -> new BatchWrite(run, true).run();
        case SPARK_MERGE, FLINK_UPDATE -> new RowChange(run).run();
        case SPARK_READ, FLINK_READ -> BatchRead.run(run);
        case SPARK_STREAM ->
            new SparkStream(run, Math.floorMod(seed / Job.CYCLE, CYCLES_FOR_A_PROCESS) == 2).run();
        case FLINK_APPEND_STREAM -> new FlinkStream(run, false).run();
        case FLINK_CHANGELOG -> new FlinkStream(run, true).run();
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
