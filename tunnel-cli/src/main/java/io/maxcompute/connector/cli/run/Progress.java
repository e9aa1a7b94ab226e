package io.maxcompute.connector.cli.run;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Counts work done, and shows its rate and the time left. Safe from any thread. */
public final class Progress {
  /** What is counted. */
  public enum Unit {
    BYTES,
    RECORDS;

    public String format(double amount) {
      if (this == RECORDS) {
        return String.format(Locale.ROOT, "%,.0f records", amount);
      }
      int power = amount < 1024 ? 0 : (int) Math.min(4, Math.log(amount) / Math.log(1024));
      return String.format(
          Locale.ROOT,
          power == 0 ? "%.0f %s" : "%.1f %s",
          amount / Math.pow(1024, power),
          List.of("B", "KB", "MB", "GB", "TB").get(power));
    }
  }

  private static final int BAR_WIDTH = 16;

  private final String what;
  private final long total;
  private final Unit unit;
  private final Consumer<String> display;
  private final boolean asBar;
  private final long intervalNanos;
  private final long start = System.nanoTime();
  private long shownAt;
  private long done;
  private long resumed;

  Progress(String what, long total, Unit unit, Consumer<String> display, boolean asBar) {
    this.what = what;
    this.total = total;
    this.unit = unit;
    this.display = display;
    this.asBar = asBar;
    intervalNanos = TimeUnit.MILLISECONDS.toNanos(asBar ? 200 : 10_000);
    shownAt = asBar ? start - intervalNanos : start;
  }

  public synchronized void add(long amount) {
    done += amount;
    if (System.nanoTime() - shownAt >= intervalNanos) {
      shownAt = System.nanoTime();
      display.accept(describe());
    }
  }

  /** Counts work that an earlier run did. It is left out of the rate. */
  public synchronized void addResumed(long amount) {
    done += amount;
    resumed += amount;
  }

  public double seconds() {
    return (System.nanoTime() - start) / 1e9;
  }

  public synchronized String rate() {
    return unit.format((done - resumed) / seconds()) + "/s";
  }

  private String describe() {
    if (total == 0 || done == resumed) {
      return what + " " + unit.format(done) + ", " + rate();
    }
    double share = Math.min(1, (double) done / total);
    int filled = (int) (share * BAR_WIDTH);
    long left = (long) Math.ceil(Math.max(0, total - done) * seconds() / (done - resumed));
    String bar = asBar ? "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " : "";
    return String.format(
        Locale.ROOT,
        "%s %s%d%%, %s, %d:%02d left",
        what,
        bar,
        (int) (100 * share),
        rate(),
        left / 60,
        left % 60);
  }

  /** The end of a progress line under --time, in the words that odpscmd uses. */
  public static String times(long localNanos, long networkNanos) {
    return ", local time %s ms, network time %s ms"
        .formatted(localNanos / 1_000_000, networkNanos / 1_000_000);
  }
}
