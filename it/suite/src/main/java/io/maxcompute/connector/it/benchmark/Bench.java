package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.store.Limits;
import io.maxcompute.connector.emulator.store.Rate;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Drivers;
import io.maxcompute.connector.it.remote.Jvms;
import io.maxcompute.connector.it.remote.Remote;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * What the cases of one run share. The emulator runs in this JVM, and every client in another.
 *
 * @param runs the timed runs of each side, or 0 to choose by their length
 */
record Bench(
    Emulator emulator, Engine spark, double scale, int runs, boolean profiles, Report report) {
  static final Path OUTPUT = Engine.root().resolve("target/benchmark");

  static Path sdkJars() {
    return Engine.built("it/sdk/target/jars").resolve("*");
  }

  Launcher launcher(String name, String... jvmFlags) throws IOException {
    return Drivers.launcher("benchmark-" + name).connectTo(emulator).tuning(jvmFlags);
  }

  /** The service's rate limits, 30 ms of latency and 10 MB/s for each request. */
  void limitsOn() {

    Limits usual = new Limits();
    for (Rate rate : Rate.values()) {
      emulator.limits().rate(rate, usual.rate(rate).count(), usual.rate(rate).window());
    }
    emulator.limits().latency(Duration.ofMillis(30)).streamRate(10 << 20);
  }

  void limitsOff() {
    emulator.limits().noRateLimits().latency(Duration.ZERO).streamRate(0);
  }

  /**
   * Gives the next job the whole of each rate limit and an empty request log. Returns its start.
   */
  long startJob() {
    emulator.clock().advance(Duration.ofMinutes(5));
    emulator.clearRequests();
    return System.nanoTime();
  }

  Dataset load(Dataset data) {
    data.load(emulator, scale);
    return data;
  }

  /** The first side is the connector. */
  void compare(String name, String title, long rows, Remote<?> client, List<Side> sides) {
    compare(title, rows, client::cpuNanos, sides);
    profile(name, client, sides.get(0)::repeat);
  }

  /** The sides take turns, so that other load on the machine slows all of them alike. */
  void compare(String title, long rows, LongSupplier cpuNanos, List<Side> sides) {
    for (int round = 0; sides.stream().anyMatch(this::wantsMore); round++) {
      System.err.println(title + ": round " + (round + 1));
      sides.stream().filter(this::wantsMore).forEach(side -> side.measure(cpuNanos));
    }
    report.add(title, rows, sides);
  }

  /** Records further, untimed runs. */
  void profile(String name, Remote<?> client, Runnable work) {
    if (profiles) {
      Jvms.jcmd(client.process(), "JFR.start", "name=" + name, "settings=profile");
      work.run();
      work.run();
      Jvms.jcmd(client.process(), "JFR.stop", "name=" + name, "filename=\"" + profile(name) + '"');
    }
  }

  Path profile(String name) {
    return OUTPUT.resolve(name + ".jfr");
  }

  static void requireSame(String what, Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new IllegalStateException(what + " saw " + found + " instead of " + expected);
    }
  }

  private boolean wantsMore(Side side) {
    return runs == 0 ? side.wantsMore() : side.wall.count() < runs;
  }
}
