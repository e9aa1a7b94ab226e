package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.it.twins.generate.Markup;
import io.maxcompute.connector.it.twins.generate.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Leaves statements, rows, columns and conditions out of a script for as long as it fails. */
final class Shrinker {
  private Shrinker() {}

  /** The first statement opens the sessions and the last one fails, so both stay. */
  static List<Statement> shrink(List<Statement> script, Predicate<List<Statement>> fails) {
    List<Statement> middle = script.subList(1, Math.max(1, script.size() - 1));
    List<Statement> changes =
        middle.stream()
            .filter(each -> !each.maxCompute().toString().startsWith("[SELECT"))
            .toList();
    Predicate<List<Statement>> stillFails = kept -> fails.test(between(script, kept));
    List<Statement> shorter =
        between(script, fewest(stillFails.test(changes) ? changes : middle, stillFails));
    List<String> tags =
        shorter.stream()
            .flatMap(statement -> statement.lines().stream())
            .flatMap(line -> Markup.tags(line).stream())
            .distinct()
            .toList();
    return keeping(shorter, fewest(tags, kept -> fails.test(keeping(shorter, kept))));
  }

  /** Tries to remove halves, then quarters, and so on down to single items. */
  private static <T> List<T> fewest(List<T> items, Predicate<List<T>> suffice) {
    List<T> kept = items;
    for (int size = Math.max(1, items.size() / 2); size > 0; size /= 2) {
      for (int end = kept.size(); end > 0; end -= size) {
        List<T> fewer = new ArrayList<>(kept);
        fewer.subList(Math.max(0, end - size), end).clear();
        if (suffice.test(fewer)) {
          kept = fewer;
        }
      }
    }
    return kept;
  }

  private static List<Statement> between(List<Statement> script, List<Statement> middle) {
    List<Statement> all = new ArrayList<>(script.subList(0, 1));
    all.addAll(middle);
    all.addAll(script.subList(Math.max(1, script.size() - 1), script.size()));
    return all;
  }

  private static List<Statement> keeping(List<Statement> script, List<String> tags) {
    Set<String> kept = new HashSet<>(tags);
    return script.stream()
        .map(each -> each.map(text -> Markup.without(text, tag -> !kept.contains(tag))))
        .toList();
  }
}
