package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.it.twins.Outcome.Verdict;
import io.maxcompute.connector.it.twins.generate.Refusal;
import io.maxcompute.connector.it.twins.generate.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** How the statements on one engine line ended. */
public final class Summary {
  private record Entry(String kind, Outcome outcome) {}

  private final List<Entry> entries = new ArrayList<>();
  private final List<String> differences = new ArrayList<>();
  private int setup;

  synchronized void add(Statement statement, Outcome outcome) {
    if (statement.isSetup() && outcome.verdict() == Verdict.SAME) {
      setup++;
    } else {
      entries.add(new Entry(statement.kind(), outcome));
    }
  }

  synchronized void addDifference(String report) {
    differences.add(report);
  }

  public synchronized List<String> differences() {
    return List.copyOf(differences);
  }

  public synchronized long count(Verdict verdict) {
    return count(entries, verdict::equals);
  }

  /** The kinds of statement that gave the same on both twins at least once. */
  public synchronized Set<String> kinds() {
    Set<String> kinds = new TreeSet<>();
    entries.stream()
        .filter(entry -> entry.outcome.verdict() == Verdict.SAME)
        .forEach(entry -> kinds.add(entry.kind));
    return kinds;
  }

  @Override
  public synchronized String toString() {
    Map<String, List<Entry>> kinds = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    entries.forEach(entry -> kinds.computeIfAbsent(entry.kind, k -> new ArrayList<>()).add(entry));
    List<String> lines = new ArrayList<>();
    lines.add(line("Statement", "Same", "Refused", "Both reject", "Differ"));
    kinds.forEach((kind, ofKind) -> lines.add(line(kind, ofKind)));
    lines.add(line("All", entries));
    lines.add(setup + " more only opened sessions, or made and filled tables as another client.");
    for (Refusal refusal : Refusal.values()) {
      Outcome refused = new Outcome(Verdict.REFUSED, refusal.name());
      long count = entries.stream().filter(entry -> entry.outcome.equals(refused)).count();
      if (count > 0) {
        lines.add("%5d refused: %s.".formatted(count, refusal.reason()));
      }
    }
    return String.join("\n", lines);
  }

  private static String line(String kind, List<Entry> entries) {
    return line(
        kind,
        count(entries, Verdict.SAME::equals),
        count(entries, Verdict.REFUSED::equals),
        count(entries, Verdict.REJECTED::equals),
        count(entries, Verdict::isDifference));
  }

  private static String line(String kind, Object same, Object refused, Object both, Object differ) {
    return "%-32s %6s %8s %12s %7s".formatted(kind, same, refused, both, differ);
  }

  private static long count(List<Entry> entries, Predicate<Verdict> wanted) {
    return entries.stream().filter(entry -> wanted.test(entry.outcome.verdict())).count();
  }
}
