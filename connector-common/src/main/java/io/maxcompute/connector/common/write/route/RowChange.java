package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What an UPDATE, DELETE or MERGE may do to the rows of a Delta table, and how its changes are
 * staged.
 *
 * @param assigned the data columns that an update sets. Its rows keep their other values
 * @param movesRows whether an update sets a column of the key, a partition key, or the time that
 *     generates one
 */
public record RowChange(TableInfo table, List<Column> assigned, boolean movesRows, boolean inserts)
    implements Serializable {
  /** Holds 'I', 'U' or 'D'. */
  public static final Column KIND = new Column("mc_change_kind", McType.STRING);

  /** No column's name can start with this. */
  private static final String OLD = "$";

  public static RowChange of(TableInfo table, Collection<String> assignedNames, boolean inserts) {
    Predicate<String> isAssigned = name -> assignedNames.stream().anyMatch(name::equalsIgnoreCase);
    boolean movesRows =
        table.fullPrimaryKey().stream().anyMatch(isAssigned)
            || TimePartitioning.of(table)
                .map(TimePartitioning::column)
                .filter(isAssigned)
                .isPresent();
    List<Column> assigned =
        table.columns().stream().filter(column -> isAssigned.test(column.name())).toList();
    return new RowChange(table, assigned, movesRows, inserts);
  }

  /**
   * The name under which a scan repeats a column, so that its old value is still there after the
   * SET clause.
   */
  public static String oldName(String column) {
    return OLD + column;
  }

  /** The column behind an {@link #oldName}. Any other name is returned as it is. */
  public static String columnOf(String name) {
    return name.startsWith(OLD) ? name.substring(OLD.length()) : name;
  }

  /** The primary key's data columns. */
  public List<Column> key() {
    return table.primaryKey().stream()
        .map(name -> table.columns().get(Columns.indexOf(table.columns(), name)))
        .toList();
  }

  /** The data columns that an update must write. */
  public List<Column> updated() {
    List<Column> key = key();
    return table.columns().stream()
        .filter(column -> key.contains(column) || assigned.contains(column))
        .toList();
  }

  /** Where a staged row has each of these data columns. */
  public int[] positionsOf(List<Column> columns) {
    return columns.stream().mapToInt(table.columns()::indexOf).toArray();
  }

  /** Where a staged row has the old value of each column of the {@link #key}. */
  public int[] oldKeyPositions() {
    int first = table.allColumns().size();
    return IntStream.range(first, first + key().size()).toArray();
  }

  /** The staged columns that identify the new row: the key, then the partition as text. */
  public List<Column> stagedKey() {
    return Columns.concat(key(), partitionTexts());
  }

  /** As {@link #stagedKey}, for the row that is updated or deleted. */
  public List<Column> stagedOldKey() {
    List<Column> key = stagedKey();
    return IntStream.range(0, key.size())
        .mapToObj(i -> new Column("mc_old_key_" + i, key.get(i).type()))
        .toList();
  }

  /** The data columns, the partition, the {@link #stagedOldKey} and the {@link #KIND}. */
  public List<Column> stagedColumns() {
    return Stream.of(table.columns(), partitionTexts(), stagedOldKey(), List.of(KIND))
        .flatMap(List::stream)
        .map(column -> new Column(column.name(), column.type()))
        .toList();
  }

  private List<Column> partitionTexts() {
    return table.partitionColumns().stream()
        .map(key -> new Column(key.name(), McType.STRING))
        .toList();
  }
}
