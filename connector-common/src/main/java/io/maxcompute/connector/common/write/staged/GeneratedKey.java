package io.maxcompute.connector.common.write.staged;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowChange;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partition of a changed row in an auto-partitioned table. MaxCompute derives it too, but
 * the check of the keys and the MERGE's join need it first.
 */
final class GeneratedKey {
  private final TableInfo table;
  private final TimePartitioning time;
  private final int timeAt;
  private final boolean updatesWriteTime;

  GeneratedKey(RowChange change, TimePartitioning time) {
    this.time = time;
    table = change.table();
    timeAt = Columns.indexOf(table.columns(), time.column());
    updatesWriteTime = Columns.indexOf(change.updated(), time.column()) >= 0;
  }

  /** {@code given} is what the statement has for the key. */
  String ofInsert(BatchBuilder row, @Nullable String given) {
    return checked(time.valueOf(row.valueOf(timeAt)), given);
  }

  /** An engine passes the old value on where a statement does not set the key. */
  String ofUpdate(BatchBuilder row, String old, @Nullable String given) {
    return checked(
        updatesWriteTime ? time.valueOf(row.valueOf(timeAt)) : old,
        old.equals(given) ? null : given);
  }

  private String checked(String value, @Nullable String given) {
    if (given != null && !given.equals(value)) {
      Column key = table.partitionColumns().get(0);
      throw new BadValueException(
          key.name(),
          key.type(),
          "'" + given + "'",
          "%s generates this key as %s, which in UTC is '%s' for this row. Set %s instead, and leave the key out or give NULL"
              .formatted(table.id(), time.toSql(), value, time.column()));
    }
    return value;
  }
}
