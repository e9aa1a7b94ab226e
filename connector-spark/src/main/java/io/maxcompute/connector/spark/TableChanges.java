package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.table.Alteration;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.List;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Translates Spark's ALTER TABLE. */
final class TableChanges {
  private TableChanges() {}

  static Alteration toAlteration(TableInfo table, TableChange... changes) {
    Alteration alteration = new Alteration(table);
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty set) {
        TableProperties.set(alteration, set.property(), set.value());
      } else if (change instanceof TableChange.RemoveProperty remove) {
        TableProperties.remove(alteration, remove.property());
      } else if (change instanceof TableChange.ColumnChange column
          && column.fieldNames().length == 1) {
        changeColumn(alteration, column.fieldNames()[0], column);
      } else {
        throw alteration.unsupported();
      }
    }
    return alteration;
  }

  private static void changeColumn(Alteration alteration, String name, TableChange change) {
    if (change instanceof TableChange.AddColumn add) {
      addColumn(alteration, name, add);
    } else if (change instanceof TableChange.RenameColumn rename) {
      alteration.renameColumn(name, rename.newName());
    } else if (change instanceof TableChange.DeleteColumn) {
      // Spark has already left out the columns that IF EXISTS does not find.
      alteration.dropColumn(name);
    } else if (change instanceof TableChange.UpdateColumnComment comment) {
      alteration.commentColumn(name, comment.newComment());
    } else {
      throw alteration.unsupported();
    }
  }

  private static void addColumn(Alteration alteration, String name, TableChange.AddColumn add) {
    List<Column> columns = alteration.columns();
    String last = columns.get(columns.size() - 1).name();
    if (add.position() != null
        && !(add.position() instanceof TableChange.After after
            && after.column().equalsIgnoreCase(last))) {
      throw alteration.refused(
          "MaxCompute adds a column only after %s, the last that is no partition key. Leave the position out"
              .formatted(last));
    }
    StructField field = DataTypes.createStructField(name, add.dataType(), add.isNullable());
    StructType added =
        new StructType().add(add.comment() == null ? field : field.withComment(add.comment()));
    alteration.addColumn(SparkTypes.toMaxCompute(added).get(0));
  }
}
