package io.maxcompute.connector.emulator.sql;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The changes of one statement to a table. Nothing changes until every row has been checked. */
final class RowEdits {
  /** A SET clause: the positions of its columns, and their expressions. */
  record Assignments(List<Integer> positions, List<List<Token>> values) {}

  private final Session session;
  private final Table table;
  private final List<Field> columns;

  /** By their positions in a scan of the whole table. A deleted row is null. */
  private final List<@Nullable List<@Nullable Object>> rows = new ArrayList<>();

  private final List<List<String>> partitionOfRow = new ArrayList<>();
  private final Set<List<String>> changed = new LinkedHashSet<>();

  RowEdits(Session session, Table table) {
    if (!table.definition.isTransactional()) {
      throw SqlErrors.semantic(
          "trying to update or delete from the non-transactional table " + table.name());
    }
    this.session = session;
    this.table = table;
    columns = table.definition.columns;
    for (Partition partition : table.partitions()) {
      partition.rows().values(columns).forEach(row -> add(partition.values, row));
    }
  }

  /** Reads {@code a = x, b = y} or {@code (a, b) = (x, y)}. */
  Assignments assignments(List<Token> clause) {
    Assignments all = new Assignments(new ArrayList<>(), new ArrayList<>());
    for (List<Token> assignment : Tokens.split(clause, ",")) {
      Tokens in = new Tokens(assignment);
      boolean several = in.peek().is("(");
      List<String> names = several ? in.names() : in.dottedName();
      in.expect("=");
      all.values.addAll(several ? Tokens.split(in.parenthesised(), ",") : List.of(in.rest()));
      for (String name : several ? names : names.subList(names.size() - 1, names.size())) {
        all.positions.add(assignable(name));
      }
    }
    if (new HashSet<>(all.positions).size() != all.values.size()) {
      throw SqlErrors.semantic("SET must give each of its columns one value");
    }
    return all;
  }

  private int assignable(String name) {
    int position = Queries.position(table.definition.allColumns(), name);
    if (position >= columns.size() || table.definition.primaryKey.contains(name)) {
      throw SqlErrors.semantic(
          "the partition or primary key column " + name + " cannot be updated");
    }
    return position;
  }

  void delete(long row) {
    rows.set((int) row, null);
    changed.add(partitionOfRow.get((int) row));
  }

  void update(long row, Assignments assignments, List<@Nullable Object> values) {
    for (int i = 0; i < values.size(); i++) {
      int position = assignments.positions.get(i);
      requireNonNull(rows.get((int) row))
          .set(position, Casts.cast(values.get(i), columns.get(position).type()));
    }
    if (derivedPartition(requireNonNull(rows.get((int) row)))
        .filter(derived -> !derived.equals(partitionOfRow.get((int) row)))
        .isPresent()) {
      throw ServiceError.unsupported(
          "an update that leaves a row outside the partition of its time");
    }
    changed.add(partitionOfRow.get((int) row));
  }

  /**
   * The partition's values come last, unless they are derived. In a Delta table it replaces the row
   * that has its key.
   */
  void insert(List<@Nullable Object> values) {
    List<Field> all = table.definition.allColumns();
    List<@Nullable Object> row = new ArrayList<>();
    List<String> partition = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      Object value = Casts.cast(values.get(i), all.get(i).type());
      if (i < columns.size()) {
        row.add(value);
      } else if (value == null) {
        throw ServiceError.badPartition(
            "invalid dynamic partition value: %s=NULL".formatted(all.get(i).name()));
      } else {
        partition.add(value.toString());
      }
    }
    derivedPartition(row).ifPresent(partition::addAll);
    add(partition, row);
    changed.add(partition);
  }

  private Optional<List<String>> derivedPartition(List<@Nullable Object> row) {
    return Optional.ofNullable(table.definition.autoPartition())
        .map(auto -> List.of(auto.truncate(row.get(Field.indexOf(columns, auto.column())))));
  }

  private void add(List<String> partition, List<@Nullable Object> row) {
    rows.add(new ArrayList<>(row));
    partitionOfRow.add(partition);
  }

  void apply() {
    Map<List<String>, List<List<@Nullable Object>>> kept = new LinkedHashMap<>();
    changed.forEach(partition -> kept.put(partition, new ArrayList<>()));
    for (int i = 0; i < rows.size(); i++) {
      List<List<@Nullable Object>> partition = kept.get(partitionOfRow.get(i));
      if (partition != null && rows.get(i) != null) {
        partition.add(rows.get(i));
      }
    }
    Map<List<String>, Rows> checked = new LinkedHashMap<>();
    kept.forEach(
        (partition, values) -> {
          List<Batch> batches = BatchBuilder.build(columns, values);
          batches.forEach(batch -> session.catalog().valueRules().check(columns, batch));
          checked.put(partition, Rows.of(batches));
        });
    Instant now = session.now();
    table.addPartitions(changed, now);
    checked.forEach((spec, values) -> table.write(table.partition(spec), values, true, now));
  }
}
