package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;

/** Checks that the primary key which Flink sees is the table's own. */
final class DeclaredKey {
  private DeclaredKey() {}

  /** The fewest columns that identify a row in the whole table. */
  static List<String> of(TableInfo table) {
    return decidesPartition(table.primaryKey(), TimePartitioning.of(table))
        ? table.primaryKey()
        : table.fullPrimaryKey();
  }

  /** Whether the partition is derived from a column of the key, which then need not list it. */
  static boolean decidesPartition(List<String> key, Optional<TimePartitioning> time) {
    return time.filter(by -> key.stream().anyMatch(by.column()::equalsIgnoreCase)).isPresent();
  }

  /**
   * Whether a key is declared. Refuses one that is not the table's: Flink would merge rows that the
   * table keeps apart.
   */
  static boolean isDeclared(ResolvedSchema schema, WriteSpec spec) {
    Set<String> key =
        lowerCase(schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of()));
    if (key.isEmpty()) {
      return false;
    }
    if (!key.containsAll(lowerCase(needed(spec)))
        || !lowerCase(spec.table().fullPrimaryKey()).containsAll(key)) {
      throw refused(spec, "the declared primary key is not the table's");
    }
    return true;
  }

  static MaxComputeException refused(WriteSpec spec, String reason) {
    return new MaxComputeException(
        "Cannot upsert into %s: %s. Declare PRIMARY KEY (%s) NOT ENFORCED."
            .formatted(spec.table().id(), reason, String.join(", ", needed(spec))));
  }

  private static List<String> needed(WriteSpec spec) {
    return of(spec.table()).stream().filter(name -> spec.fixed().get(name) == null).toList();
  }

  private static Set<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }
}
