package io.maxcompute.connector.emulator.fault;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses the requests that get a fault: all that match, unless narrowed. */
@PublicApi
public final class Rule {
  private final Faults owner;
  private Predicate<Request> filter;
  private long skip;
  private long times = Long.MAX_VALUE;
  private Function<Request, @Nullable Fault> choice = request -> null;
  private long matched;
  private long hits;

  Rule(Faults owner, Predicate<Request> filter) {
    this.owner = owner;
    this.filter = filter;
  }

  /** Only requests on the table of this name, without project or schema. */
  public Rule table(String name) {
    return when(request -> request.table().equalsIgnoreCase(name));
  }

  public Rule block(long id) {
    return when(request -> request.blockId() == id);
  }

  /** Only submissions whose statement contains this text, in any case. */
  public Rule sql(String text) {
    String wanted = text.toLowerCase(Locale.ROOT);
    return when(request -> request.sql().toLowerCase(Locale.ROOT).contains(wanted));
  }

  public Rule when(Predicate<Request> condition) {
    filter = filter.and(condition);
    return this;
  }

  /** Spares the first matching requests. */
  public Rule skip(long count) {
    skip = count;
    return this;
  }

  public Rule times(long count) {
    times = count;
    return this;
  }

  public Rule once() {
    return times(1);
  }

  /** Only the nth matching request, counted from 1. */
  public Rule nth(long n) {
    return skip(n - 1).once();
  }

  /** Puts the rule in force. */
  public Rule inject(Fault fault) {
    return choose(request -> fault);
  }

  /** How many requests have been given the fault. */
  public synchronized long hits() {
    return hits;
  }

  /** Lifts the rule. */
  public void remove() {
    owner.remove(this);
  }

  Rule choose(Function<Request, @Nullable Fault> choice) {
    this.choice = choice;
    owner.add(this);
    return this;
  }

  synchronized @Nullable Fault faultFor(Request request) {
    if (hits >= times || !filter.test(request) || matched++ < skip) {
      return null;
    }
    Fault fault = choice.apply(request);
    if (fault != null) {
      hits++;
    }
    return fault;
  }
}
