package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.config.Spelling;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job upserts. Making one checks it and sends nothing, so it is safe under EXPLAIN.
 *
 * @param updated the data columns that an upsert sets; a row that exists keeps its other values
 * @param sequence the column whose greatest value wins among the changes to a key; null for the
 *     last change
 */
public record UpsertSpec(WriteSpec write, List<Column> updated, @Nullable Column sequence)
    implements Serializable {
  /** Whether a write is an upsert. An overwrite of a Delta table is a staged batch write. */
  public static boolean appliesTo(WriteSpec write) {
    return write.table().kind() == TableInfo.Kind.DELTA
        && !write.overwrites()
        && write.change() == null;
  }

  /** Upserts of whole rows. */
  public static UpsertSpec of(WriteSpec write) {
    return of(write, Columns.names(write.table().columns()));
  }

  /** Upserts that set only the named columns. Partition keys among the names are passed over. */
  public static UpsertSpec of(WriteSpec write, List<String> names) {
    TableInfo table = write.table();
    String refusal = "Cannot upsert into " + table.id() + ": ";
    if (!appliesTo(write)) {
      throw new MaxComputeException(
          refusal
              + (table.kind() == TableInfo.Kind.DELTA
                  ? "an upsert cannot overwrite. Append instead."
                  : "it is not a Delta table (transactional, with a primary key). Append to it instead."));
    }
    for (String name : names) {
      if (Columns.indexOf(table.allColumns(), name) < 0) {
        throw new MaxComputeException(
            refusal
                + "it has no column "
                + name
                + "."
                + Spelling.hint(name, Columns.names(table.allColumns())));
      }
    }
    List<Column> updated =
        table.columns().stream()
            .filter(column -> names.stream().anyMatch(column.name()::equalsIgnoreCase))
            .toList();
    for (String key : table.primaryKey()) {
      if (table.columns().get(Columns.indexOf(table.columns(), key)).type().kind()
          == McType.Kind.BINARY) {
        throw new MaxComputeException(
            refusal
                + "its primary key column %s is BINARY, and the vendor's clients disagree on the bucket of such a key. Overwrite the table, write it in SQL, or use a STRING key."
                    .formatted(key));
      }
      if (Columns.indexOf(updated, key) < 0) {
        throw new MaxComputeException(
            refusal
                + "the columns written lack "
                + key
                + ", which is part of the primary key. Add it.");
      }
    }
    String time = TimePartitioning.of(table).map(TimePartitioning::column).orElse(null);
    if (time != null && Columns.indexOf(updated, time) < 0) {
      throw new MaxComputeException(
          refusal
              + "the columns written lack %s, from which each row's partition is derived. Add it."
                  .formatted(time));
    }
    return new UpsertSpec(write, updated, null);
  }

  /** Applies {@code sink.sequence-column}. A default serves the upserts that write its column. */
  public UpsertSpec orderedBy(Settings settings) {
    String name = settings.find(Options.SEQUENCE_COLUMN).orElse(null);
    int index = name == null ? -1 : Columns.indexOf(updated, name);
    if (name == null || (index < 0 && settings.isDefault(Options.SEQUENCE_COLUMN))) {
      return this;
    }
    if (index < 0 || !SequenceFilter.canOrder(updated.get(index).type())) {
      throw new OptionException(
          "Cannot use '%s' for option '%s': it must be a number, a time or text among the columns written to %s, which are %s."
              .formatted(name, Options.SEQUENCE_COLUMN, table().id(), Columns.describe(updated)));
    }
    return new UpsertSpec(write, updated, updated.get(index));
  }

  public TableInfo table() {
    return write.table();
  }

  boolean isPartial() {
    return updated.size() < table().columns().size();
  }

  boolean isKey(Column column) {
    return table().primaryKey().stream().anyMatch(column.name()::equalsIgnoreCase);
  }
}
