package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.table.Alteration;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.catalog.TableChange;

/** Translates Flink's ALTER TABLE. */
public final class TableChanges {
  private TableChanges() {}

  public static Alteration toAlteration(TableInfo table, List<TableChange> changes) {
    Alteration alteration = new Alteration(table);
    for (TableChange change : changes) {
      if (change instanceof TableChange.AddColumn add) {
        addColumn(alteration, add, table.isPartitioned());
      } else if (change instanceof TableChange.ModifyColumnName rename) {
        alteration.renameColumn(rename.getOldColumnName(), rename.getNewColumnName());
      } else if (change instanceof TableChange.ModifyColumnComment comment) {
        alteration.commentColumn(
            comment.getOldColumn().getName(),
            Objects.requireNonNullElse(comment.getNewComment(), ""));
      } else if (change instanceof TableChange.DropColumn drop) {
        alteration.dropColumn(drop.getColumnName());
      } else if (change instanceof TableChange.SetOption set) {
        TableDefinitions.set(alteration, set.getKey(), set.getValue());
      } else if (change instanceof TableChange.ResetOption reset) {
        throw alteration.notRemovable(reset.getKey());
      } else {
        throw alteration.unsupported();
      }
    }
    return alteration;
  }

  private static void addColumn(
      Alteration alteration, TableChange.AddColumn add, boolean partitioned) {
    List<Column> columns = alteration.columns();
    String last = columns.get(columns.size() - 1).name();
    Column column = TableDefinitions.column(alteration.table(), add.getColumn());
    if (add.getPosition() == null
        ? partitioned
        : !(add.getPosition() instanceof TableChange.After after && after.column().equals(last))) {
      throw alteration.refused(
          "MaxCompute adds a column after the last one that is no partition key, and an INSERT would fill the wrong columns. Add %s AFTER %s"
              .formatted(column.name(), last));
    }
    alteration.addColumn(column);
  }
}
