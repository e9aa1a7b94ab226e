package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.RowChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The rows that Flink passes on for an UPDATE or a DELETE on a Delta table: the key, and the
 * columns that are set.
 */
record ChangedRows(RowChange change, List<Column> columns)
    implements SupportsRowLevelUpdate.RowLevelUpdateInfo,
        SupportsRowLevelDelete.RowLevelDeleteInfo {
  static ChangedRows of(TableInfo table, ResolvedSchema declared, List<Column> updated) {
    List<String> assigned = updated.stream().map(Column::getName).toList();
    List<Column> columns = new ArrayList<>();
    List<Column> oldKeys = new ArrayList<>();
    for (Column column : declared.getColumns()) {
      String name = column.getName();
      if (column.isPhysical() && (isKey(table, name) || assigned.contains(name))) {
        columns.add(column);
      }
      if (isKey(table, name) && assigned.contains(name)) {
        DataType type = DataTypes.of(column.getDataType().getLogicalType());
        oldKeys.add(Column.metadata(RowChange.oldName(name), type, null, true));
      }
    }
    columns.addAll(oldKeys);
    return new ChangedRows(RowChange.of(table, assigned, false), columns);
  }

  /** The metadata columns through which a scan repeats the key, in the order of {@code fields}. */
  static Map<String, DataType> oldKeys(@Nullable Relation relation, RowType fields) {
    Map<String, DataType> keys = new LinkedHashMap<>();
    for (RowType.RowField field : fields.getFields()) {
      if (relation instanceof Relation.Table table && isKey(table.info(), field.getName())) {
        keys.put(RowChange.oldName(field.getName()), DataTypes.of(field.getType()));
      }
    }
    return keys;
  }

  private static boolean isKey(TableInfo table, String name) {
    return table.fullPrimaryKey().stream().anyMatch(name::equalsIgnoreCase);
  }

  RowType fields() {
    return RowType.of(
        columns.stream()
            .map(each -> each.getDataType().getLogicalType())
            .toArray(LogicalType[]::new),
        columns.stream().map(Column::getName).toArray(String[]::new));
  }

  @Override
  public Optional<List<Column>> requiredColumns() {
    return Optional.of(columns);
  }
}
