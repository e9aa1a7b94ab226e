package io.maxcompute.connector.it.chaos;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Counts runs as they end. */
public final class Summary {
  private final Map<Job, Integer> jobs = new EnumMap<>(Job.class);
  private final Map<Outcome, Integer> outcomes = new EnumMap<>(Outcome.class);
  private final List<String> violations = new ArrayList<>();
  private final Map<String, Integer> covered = new TreeMap<>();
  private int runs;
  private long faults;

  synchronized void add(Job job, Outcome outcome, long faultsInjected) {
    jobs.merge(job, 1, Integer::sum);
    outcomes.merge(outcome, 1, Integer::sum);
    faults += faultsInjected;
    if (++runs % 50 == 0) {
      System.out.println(runs + " done");
    }
  }

  synchronized void addCovered(Set<String> paths) {
    paths.forEach(path -> covered.merge(path, 1, Integer::sum));
  }

  synchronized void addViolation(String description) {
    violations.add(description);
    System.out.println(description);
  }

  public synchronized List<String> violations() {
    return List.copyOf(violations);
  }

  public synchronized Map<Job, Integer> jobs() {
    return Map.copyOf(jobs);
  }

  public synchronized long faults() {
    return faults;
  }

  @Override
  public synchronized String toString() {
    StringBuilder text = new StringBuilder(runs + " jobs met " + faults + " faults: " + jobs);
    for (Outcome outcome : Outcome.values()) {
      text.append("%n%6d %s".formatted(outcomes.getOrDefault(outcome, 0), outcome.meaning));
    }
    covered.forEach(
        (path, count) -> text.append("%n%6d of the jobs had %s".formatted(count, path)));
    return text.toString();
  }
}
