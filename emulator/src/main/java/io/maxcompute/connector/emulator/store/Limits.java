package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The service's limits. They start at its documented values, and may change at any time. */
@PublicApi
public final class Limits {
  private final Map<Rate, Rate.Allowance> rates = new ConcurrentHashMap<>();
  private volatile int blocksPerSession = 20_000;
  private volatile int concurrentTransfers = Integer.MAX_VALUE;
  private volatile long fieldSize = 8 << 20;
  private volatile Duration uploadIdleLimit = Duration.ofSeconds(120);
  private volatile Duration downloadIdleLimit = Duration.ofSeconds(300);
  private volatile long streamRate;
  private volatile Duration latency = Duration.ZERO;
  private volatile boolean throttlingMovesClock;

  public Limits rate(Rate rate, int count, Duration window) {
    rates.put(rate, new Rate.Allowance(count, window));
    return this;
  }

  public Rate.Allowance rate(Rate rate) {
    return rates.getOrDefault(rate, rate.standard());
  }

  /** Lifts every {@link Rate}. */
  public Limits noRateLimits() {
    for (Rate rate : Rate.values()) {
      rate(rate, Integer.MAX_VALUE, Duration.ZERO);
    }
    return this;
  }

  /** Makes a request that exceeds a rate move the clock on by its window; it still gets a 429. */
  public Limits throttlingMovesClock(boolean moves) {
    throttlingMovesClock = moves;
    return this;
  }

  public boolean throttlingMovesClock() {
    return throttlingMovesClock;
  }

  public Limits blocksPerSession(int count) {
    blocksPerSession = count;
    return this;
  }

  public int blocksPerSession() {
    return blocksPerSession;
  }

  /** How many reads and writes may be under way; further ones get 429 {@code SlotExceeded}. */
  public Limits concurrentTransfers(int count) {
    concurrentTransfers = count;
    return this;
  }

  public int concurrentTransfers() {
    return concurrentTransfers;
  }

  /** The most bytes in a STRING, BINARY or JSON value. */
  public Limits fieldSize(long bytes) {
    fieldSize = bytes;
    return this;
  }

  public long fieldSize() {
    return fieldSize;
  }

  /** How long, in real time, an upload or download may be silent before it is cut. */
  public Limits idleLimit(Duration limit) {
    uploadIdleLimit = limit;
    downloadIdleLimit = limit;
    return this;
  }

  public Duration uploadIdleLimit() {
    return uploadIdleLimit;
  }

  public Duration downloadIdleLimit() {
    return downloadIdleLimit;
  }

  /** The bytes a second that one request may move; 0 for no limit. */
  public Limits streamRate(long bytesPerSecond) {
    streamRate = bytesPerSecond;
    return this;
  }

  public long streamRate() {
    return streamRate;
  }

  /** A wait before every request is served. */
  public Limits latency(Duration wait) {
    latency = wait;
    return this;
  }

  public Duration latency() {
    return latency;
  }
}
