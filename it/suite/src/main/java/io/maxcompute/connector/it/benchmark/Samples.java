package io.maxcompute.connector.it.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Measurements of one thing, in seconds. */
final class Samples {
  private final List<Double> sorted = new ArrayList<>();

  void add(long nanos) {
    sorted.add(nanos / 1e9);
    Collections.sort(sorted);
  }

  int count() {
    return sorted.size();
  }

  double total() {
    return sorted.stream().mapToDouble(Double::doubleValue).sum();
  }

  double median() {
    return (sorted.get((count() - 1) / 2) + sorted.get(count() / 2)) / 2;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%.2f (%.2f–%.2f)", median(), sorted.get(0), sorted.get(count() - 1));
  }
}
