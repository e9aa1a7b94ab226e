package io.maxcompute.connector.it.twins;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.it.driver.Result;
import io.maxcompute.connector.it.twins.generate.Statement;
import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The oracle for a keyed table: a map from each key to its row. The engine's own table has no key,
 * so after a write it holds the old rows beside the new, and this map decides which of them stay.
 */
final class KeyedRows {
  private final Result written;
  private final List<String> texts;

  /** For each key, the positions of the rows that it may end with. */
  private final Map<String, List<Integer>> candidates = new LinkedHashMap<>();

  KeyedRows(Statement statement, Result before, Result written) {
    this.written = written;
    texts = Rows.texts(written.rows());
    List<String> keys = Rows.texts(Rows.select(written, statement.list(Fact.KEY)).rows());
    List<String> old = new ArrayList<>();
    if (statement.fact(Fact.UPSERTS).isPresent()) {
      old.addAll(Rows.texts(before.rows()));
    }
    Map<String, List<Integer>> changes = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      (old.remove(texts.get(i)) ? candidates : changes)
          .computeIfAbsent(keys.get(i), unused -> new ArrayList<>())
          .add(i);
    }
    statement
        .fact(Fact.SEQUENCE)
        .ifPresent(column -> changes.values().forEach(rows -> keepGreatest(rows, column)));
    candidates.putAll(changes);
  }

  /** A key for which the statement gave different rows, with nothing to decide among them. */
  Optional<String> ambiguousKey() {
    return candidates.entrySet().stream()
        .filter(key -> key.getValue().stream().map(texts::get).distinct().count() > 1)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** One row's position for each key. Where several are right, it is the one that was stored. */
  List<Integer> survivors(List<String> stored) {
    return candidates.values().stream()
        .map(
            rows ->
                rows.stream()
                    .filter(row -> stored.contains(texts.get(row)))
                    .findFirst()
                    .orElse(rows.get(0)))
        .toList();
  }

  private void keepGreatest(List<Integer> rows, String column) {
    long greatest = rows.stream().mapToLong(row -> number(row, column)).max().orElseThrow();
    rows.removeIf(row -> number(row, column) < greatest);
  }

  private long number(int row, String column) {
    List<@Nullable Object> values = written.rows().get(row);
    return ((Number) requireNonNull(values.get(Rows.position(written, column)))).longValue();
  }
}
