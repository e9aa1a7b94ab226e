package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.flink.table.PlannerStack;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.jspecify.annotations.Nullable;

/**
 * Refuses FOR SYSTEM_TIME AS OF where Flink would read the wrong version. Its optimiser takes all
 * scans of a table in one query for the same unless their hints differ, whatever their times.
 */
final class QueryTimes {
  /**
   * Flink validates a query and then converts it, on one thread, and asks for each table in both
   * steps.
   */
  private final ThreadLocal<Map<TableId, Optional<Long>>> converted =
      ThreadLocal.withInitial(HashMap::new);

  /** {@code asOf} is null for the present. */
  void check(TableId table, @Nullable Long asOf) {
    if (asOf != null && PlannerStack.isMakingTableObject()) {
      throw refused(
          table, "in sqlQuery, whose result may be combined with another scan of that table");
    }
    Optional<Long> time = Optional.ofNullable(asOf);
    if (!PlannerStack.isConvertingQuery()) {
      converted.remove();
    } else if (!converted.get().computeIfAbsent(table, unused -> time).equals(time)) {
      // Flink 2 also comes here for a view, whose clause it validates and then leaves out.
      throw refused(table, "in a view, or in a query that also reads it at another time");
    }
  }

  private static CatalogException refused(TableId table, String place) {
    return new CatalogException(
        ("Cannot read %s with FOR SYSTEM_TIME AS OF %s: Flink would read the wrong version. Give each"
                + " time in a hint instead, as /*+ OPTIONS('timestampAsOf' = '2026-01-31 08:00:00') */.")
            .formatted(table, place));
  }
}
