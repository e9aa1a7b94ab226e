package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The option {@code mergeSchema}. */
final class SchemaMerge {
  /** Plans the write for a table, or refuses it. */
  interface Planner {
    WriteJob plan(TableInfo table);
  }

  private SchemaMerge() {}

  /**
   * Plans a write, after giving the table the columns that only the rows have if that was asked
   * for.
   */
  static WriteJob plan(Settings settings, TableInfo table, StructType rows, Planner planner) {
    List<Column> added =
        settings.get(Options.MERGE_SCHEMA) ? newColumns(settings, table, rows) : List.of();
    if (added.isEmpty()) {
      return planner.plan(table);
    }
    // A write that is refused for another reason must not change the table.
    planner.plan(table.withAdded(added));
    return planner.plan(MaxCompute.connect(settings).ddl().addMissingColumns(table.id(), added));
  }

  private static List<Column> newColumns(Settings settings, TableInfo table, StructType rows) {
    String deletes = settings.find(Options.DELETE_COLUMN).orElse("");
    return SparkTypes.toMaxCompute(
        new StructType(
            Arrays.stream(rows.fields())
                .filter(
                    field ->
                        Columns.indexOf(table.allColumns(), field.name()) < 0
                            && !field.name().equalsIgnoreCase(deletes))
                .map(
                    field ->
                        new StructField(field.name(), field.dataType(), true, field.metadata()))
                .toArray(StructField[]::new)));
  }
}
