package io.maxcompute.connector.common.http;

import java.util.concurrent.atomic.LongAdder;

/** Running totals of one client, for the engines' metrics. Safe to read from any thread. */
public final class TransferStats {
  private final LongAdder bytes = new LongAdder();
  private final LongAdder reopens = new LongAdder();
  private final LongAdder retries = new LongAdder();
  private final LongAdder throttledMillis = new LongAdder();

  private final LongAdder rowsPlanned = new LongAdder();
  private final LongAdder rowsReceived = new LongAdder();

  /**
   * The rows of the splits begun so far, before any filter. Estimated where the service does not
   * count them.
   */
  public long rowsPlanned() {
    return rowsPlanned.sum();
  }

  public long rowsReceived() {
    return rowsReceived.sum();
  }

  public void addRowsPlanned(long count) {
    rowsPlanned.add(count);
  }

  public void addRowsReceived(long count) {
    rowsReceived.add(count);
  }

  /** Body bytes sent and received, after compression. */
  public long wireBytes() {
    return bytes.sum();
  }

  /** Downloads that were continued in a new request, on schedule or after a fault. */
  public long reopens() {
    return reopens.sum();
  }

  public long retries() {
    return retries.sum();
  }

  public long throttledMillis() {
    return throttledMillis.sum();
  }

  public void addReopen() {
    reopens.increment();
  }

  void addBytes(long count) {
    bytes.add(count);
  }

  void addRetry() {
    retries.increment();
  }

  void addThrottled(long millis) {
    throttledMillis.add(millis);
  }
}
