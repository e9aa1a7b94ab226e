package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.it.driver.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The oracle for UPDATE, DELETE and MERGE. The engine's own table holds the old rows beside those
 * that it should end with, and this tells them apart and knows that a key is unique.
 */
final class ChangedRows {
  final List<Integer> oldPositions = new ArrayList<>();
  final List<Integer> newPositions = new ArrayList<>();

  private final Result both;

  ChangedRows(Result before, Result both) {
    this.both = both;
    List<String> old = new ArrayList<>(Rows.texts(before.rows()));
    List<String> texts = Rows.texts(both.rows());
    for (int i = 0; i < texts.size(); i++) {
      (old.remove(texts.get(i)) ? oldPositions : newPositions).add(i);
    }
  }

  Result after() {
    return new Result(both.columns(), newPositions.stream().map(both.rows()::get).toList());
  }

  /** A key that two of the new rows have. {@code columns} is empty for a table without a key. */
  Optional<String> sharedKey(List<String> columns) {
    Set<String> seen = new HashSet<>();
    return Rows.texts(Rows.select(after(), columns).rows()).stream()
        .filter(key -> !columns.isEmpty() && !seen.add(key))
        .findFirst();
  }
}
