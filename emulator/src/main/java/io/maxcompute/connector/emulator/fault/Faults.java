package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.Internal;
import io.maxcompute.connector.emulator.annotation.PublicApi;
import io.maxcompute.connector.emulator.http.Exchange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The failures in force. Every rule that matches a request applies to it.
 *
 * <pre>{@code
 * emulator.faults().on(Operation.COMMIT_UPLOAD).once().inject(Fault.drop().afterApplying());
 * }</pre>
 */
@PublicApi
public final class Faults {
  private final List<Rule> rules = new CopyOnWriteArrayList<>();
  private final Set<Gate> gates = ConcurrentHashMap.newKeySet();
  private final AtomicInteger timesCleared = new AtomicInteger();

  /** Starts a rule for these operations, or for all if none is given. */
  public Rule on(Operation... operations) {
    List<Operation> chosen = List.of(operations);
    return new Rule(this, request -> chosen.isEmpty() || chosen.contains(request.operation()));
  }

  /**
   * Gives each request, with this probability, a passing fault: a dropped, stalled or corrupted
   * connection, a 429 or 5xx, or a lost reply. The seed fixes the sequence of draws.
   *
   * @param longestStall how long a stalled connection stays open if its client does not leave
   */
  public Rule random(long seed, double probability, Duration longestStall) {
    return on().choose(new RandomFaults(seed, probability, longestStall)::next);
  }

  /** Lifts every rule, ends stalls and releases the gates that hold requests. */
  public void clear() {
    rules.clear();
    timesCleared.incrementAndGet();
    gates.forEach(Gate::release);
    gates.clear();
  }

  /** Called by the emulator, once for each request. */
  @Internal
  public Injection select(Request request, Exchange exchange) {
    List<Fault> faults = new ArrayList<>();
    for (Rule rule : rules) {
      Fault fault = rule.faultFor(request);
      if (fault != null) {
        faults.add(fault);
      }
    }
    int epoch = timesCleared.get();
    return new Injection(faults, exchange, gates, () -> timesCleared.get() != epoch);
  }

  void add(Rule rule) {
    rules.add(rule);
  }

  void remove(Rule rule) {
    rules.remove(rule);
  }
}
