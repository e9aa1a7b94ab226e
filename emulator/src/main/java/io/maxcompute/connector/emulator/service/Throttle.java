package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Rate;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Enforces the rates and the number of transfers under way. */
final class Throttle {
  private record Key(Rate rate, String subject) {}

  private final Catalog catalog;
  private final Map<Key, Deque<Instant>> recent = new HashMap<>();
  private int transfers;

  Throttle(Catalog catalog) {
    this.catalog = catalog;
  }

  synchronized void count(Rate rate, Object subject) {
    Rate.Allowance allowance = catalog.limits.rate(rate);
    Instant now = catalog.clock.now();
    Deque<Instant> times =
        recent.computeIfAbsent(new Key(rate, subject.toString()), key -> new ArrayDeque<>());
    times.removeIf(time -> !time.plus(allowance.window()).isAfter(now));
    if (times.size() >= allowance.count()) {
      if (catalog.limits.throttlingMovesClock()) {
        catalog.clock.advance(allowance.window());
      }
      throw new ServiceError(
          429,
          "FlowExceeded",
          "Your flow quota is exceeded: %s %s in %s s on %s"
              .formatted(
                  allowance.count(),
                  rate.name().toLowerCase(Locale.ROOT).replace('_', ' '),
                  allowance.window().toSeconds(),
                  subject));
    }
    times.add(now);
  }

  synchronized void startTransfer() {
    if (transfers >= catalog.limits.concurrentTransfers()) {
      throw new ServiceError(429, "SlotExceeded", "Your slot quota is exceeded.");
    }
    transfers++;
  }

  synchronized void endTransfer() {
    transfers--;
  }
}
