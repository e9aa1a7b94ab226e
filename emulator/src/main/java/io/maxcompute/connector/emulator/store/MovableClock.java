package io.maxcompute.connector.emulator.store;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** The service's time: the real time, plus however far it has been moved. */
@PublicApi
public final class MovableClock {
  private final AtomicReference<Duration> ahead = new AtomicReference<>(Duration.ZERO);

  public Instant now() {
    return Instant.now().plus(requireNonNull(ahead.get()));
  }

  /** Ages sessions, lifecycles and rate limits. Signatures and idle limits keep to real time. */
  public void advance(Duration duration) {
    ahead.accumulateAndGet(duration, Duration::plus);
  }
}
