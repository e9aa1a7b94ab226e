package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.SqlDriver;
import io.maxcompute.connector.it.remote.Await;
import io.maxcompute.connector.it.remote.RemoteFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** One seeded job: its engine, its own emulator, its options and its faults. */
final class Run {
  private static final Duration LONGEST_STALL = Duration.ofMillis(1500);

  final SplittableRandom random;
  final Engine engine;
  final SqlDriver driver;
  final Emulator emulator;

  /** The connector's options. */
  final Map<String, String> options;

  /** The paths that the job was seen to take. */
  final Set<String> covered = ConcurrentHashMap.newKeySet();

  private final List<String> notes = new CopyOnWriteArrayList<>();
  private final List<Rule> rules = new ArrayList<>();
  private final AtomicBoolean down = new AtomicBoolean();

  Run(SplittableRandom random, Engine engine, SqlDriver driver, Emulator emulator) {
    this.random = random;
    this.engine = engine;
    this.driver = driver;
    this.emulator = emulator;
    emulator.limits().noRateLimits();
    emulator
        .behaviour()
        .secondCommitSucceeds(random.nextBoolean())
        .schemaSyntaxByDefault(random.nextBoolean())
        .commitDuration(Duration.ofMillis(pick(0, 0, 50)));
    options = emulator.options();
    options.put("tunnel.timeout", "1200ms");
    options.put("retry.timeout", "15s");
    note(engine.toString());
    option("tunnel.format", pick("auto", "auto", "record"));
    option("tunnel.compression", pick("lz4", "lz4", "zlib", "snappy", "none"));
    option("scan.split-size", pick("8KB", "256MB"));
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Text of varied length, so that faults strike at varied places. */
  String text() {
    return Long.toHexString(random.nextLong()).repeat(random.nextInt(1, 5)) + "é";
  }

  /** Text that does not compress. */
  String noise(int length) {
    byte[] bytes = new byte[length * 3 / 4];
    random.nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** The options without those that only a read takes. */
  Map<String, String> writeOptions() {
    Map<String, String> kept = new HashMap<>(options);
    kept.keySet().removeIf(key -> key.startsWith("scan."));
    return kept;
  }

  void useStorageApi() {
    option("storage.quota", "pay-as-you-go");
    emulator.behaviour().storage().blockRows(pick(7, 500)).blocksPerSplit(pick(40, 1000));
  }

  boolean usesStorageApi() {
    return options.containsKey("storage.quota");
  }

  void option(String key, String value) {
    options.put(key, value);
    note(key + "=" + value);
  }

  /** Adds to what is printed if the run fails. */
  void note(String fact) {
    notes.add(fact);
  }

  /** Faults that pass, at any request. A job must outlast them. */
  void injectPassingFaults() {
    double share = pick(0.05, 0.1, 0.2);
    note("passing faults at " + share + " of requests");
    // While the listing lags, only its Guid keeps a repeated submission from running twice.
    emulator.behaviour().instanceListingDelay(pick(Duration.ZERO, Duration.ofSeconds(5)));
    // Each operation has its own draws, so that a replay's polls do not shift the other faults.
    for (Operation operation : Operation.values()) {
      rules.add(
          emulator
              .faults()
              .random(random.nextLong(), share, LONGEST_STALL)
              .when(request -> request.operation() == operation));
    }
  }

  /**
   * Takes the service down at one of these requests, which may still take effect, for longer than
   * the job keeps trying.
   */
  void injectOutage(Operation... starts) {
    injectOutage(pick(1, 1, 1, 2, 3), starts);
  }

  /** The same, at the nth request of its kind. */
  void injectOutage(int nth, Operation... starts) {
    Operation start = pick(starts);
    boolean applied = random.nextBoolean();
    int length = pick(8, 20, Integer.MAX_VALUE);
    Fault refusal =
        pick(
            Fault.drop(), Fault.error(503, "ServiceUnavailable"), Fault.error(429, "FlowExceeded"));
    note(
        "outage of "
            + length
            + " requests ("
            + refusal
            + ") from "
            + start
            + " "
            + nth
            + (applied ? ", applied" : ""));
    options.put("retry.timeout", "300ms");
    options.put("tunnel.timeout", "30s");
    inject(emulator.faults().on().when(request -> down.get()).times(length), refusal);
    Fault trip = Fault.run(() -> down.set(true));
    emulator.faults().on(start).nth(nth).inject(applied ? trip.afterApplying() : trip);
    inject(emulator.faults().on(start).nth(nth), applied ? Fault.drop().afterApplying() : refusal);
  }

  /** Runs a batch write to {@code t}, and checks the table against what the job reported. */
  Outcome write(Runnable job, Contents before, Contents expected) {
    try {
      job.run();
    } catch (RemoteFailure failure) {
      if (!hadOutage()) {
        throw failure;
      }
      settle();
      String error = String.valueOf(failure.getMessage());
      return new FailureCheck(before, expected, Contents.read(emulator, "t"), error).verify();
    }
    settle();
    Contents.read(emulator, "t").require(expected, "the job succeeded.");
    return Outcome.EXACT;
  }

  /** Whether the job had a reason to fail. */
  boolean hadOutage() {
    return down.get();
  }

  void inject(Rule rule, Fault fault) {
    rules.add(rule.inject(fault));
  }

  long faultsInjected() {
    return rules.stream().mapToLong(Rule::hits).sum();
  }

  /** Lets whatever is still on its way take effect, before the table is judged. */
  void settle() {
    emulator.faults().clear();
    Await.until("the emulator to be idle", () -> emulator.activeRequests() == 0);
  }

  @Override
  public String toString() {
    return String.join("; ", notes);
  }
}
