package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.spark.convert.PartitionColumns;
import io.maxcompute.connector.spark.convert.RowWriter;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.convert.StoredValues;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** What the driver and the tasks both know about one write. */
record WriteJob(Settings settings, WriteSpec spec, StructType schema) implements Serializable {
  /** Fails on the driver for whatever is wrong with the options or the columns. */
  static WriteJob of(
      Settings given,
      TableInfo table,
      PartitionSpec fixed,
      WriteMode mode,
      StructType schema,
      boolean streaming) {
    WriteSpec spec = WriteSpec.of(given, table, fixed, mode);
    Settings settings = given.forOperation(FrontEnd.SPARK, spec.operation(streaming));
    for (Option<String> option : List.of(Options.SEQUENCE_COLUMN, Options.DELETE_COLUMN)) {
      // A default serves the writes that have its column.
      if (settings.isDefault(option) && position(settings, schema, option) < 0) {
        settings = settings.without(option);
      }
    }
    WriteJob job = new WriteJob(settings, spec.withNullPartition(settings), schema);
    job.checkColumnOptions();
    job.dataColumns();
    job.partitionColumns();
    return job;
  }

  /** For an UPDATE, a DELETE or a MERGE. */
  static WriteJob ofChange(Settings given, RowChange change, StructType schema) {
    WriteSpec spec =
        WriteSpec.of(given, change.table(), PartitionSpec.NONE, WriteMode.APPEND).changing(change);
    Settings settings = given.forOperation(FrontEnd.SPARK, spec.operation(false));
    return new WriteJob(settings, spec.withNullPartition(settings), schema);
  }

  TableInfo table() {
    return spec.table();
  }

  boolean upserts() {
    return isKeyed() && !spec.overwrites();
  }

  /** Whether one row must be chosen for each key. */
  boolean isKeyed() {
    return table().kind() == TableInfo.Kind.DELTA && spec.change() == null;
  }

  /** The names of those of the columns whose equal values Spark takes for equal too. */
  List<String> comparable(List<Column> columns) {
    return columns.stream()
        .flatMap(
            column ->
                Stream.of(schema.fields()[SparkTypes.indexOf(schema, column.name())])
                    .filter(field -> StoredValues.areEqualInSpark(field, column.type())))
        .map(StructField::name)
        .toList();
  }

  /** The partition keys by which rows may be spread. */
  List<String> shuffledPartitionKeys() {
    // Several values may mean the null partition, and Spark would send them to different tasks.
    return spec.nullPartition() == null ? comparable(spec.shuffleColumns()) : List.of();
  }

  /** Where the rows have the column that an option names, or -1. */
  int position(Option<String> option) {
    return position(settings, schema, option);
  }

  private static int position(Settings settings, StructType schema, Option<String> option) {
    return settings.find(option).map(name -> SparkTypes.indexOf(schema, name)).orElse(-1);
  }

  Predicate<InternalRow> deletes() {
    int column = position(Options.DELETE_COLUMN);
    return row -> column >= 0 && !row.isNullAt(column) && row.getBoolean(column);
  }

  private void checkColumnOptions() {
    checkColumn(
        Options.DELETE_COLUMN,
        "no such BOOLEAN column",
        field -> field.dataType() instanceof BooleanType);
    checkColumn(
        Options.SEQUENCE_COLUMN,
        "no such column that Spark can sort as the table would",
        field -> {
          int stored = Columns.indexOf(table().columns(), field.name());
          return RowOrdering.isOrderable(field.dataType())
              && (stored < 0
                  || StoredValues.areOrderedInSpark(
                      field.dataType(), table().columns().get(stored).type()));
        });
  }

  private void checkColumn(Option<String> option, String lack, Predicate<StructField> suitable) {
    int position = position(option);
    if (settings.isSet(option) && (position < 0 || !suitable.test(schema.fields()[position]))) {
      throw new OptionException(
          "Cannot use '%s' for option '%s': the data written to %s has %s among %s."
              .formatted(
                  settings.get(option), option, table().id(), lack, List.of(schema.fieldNames())));
    }
  }

  RowWriter dataColumns() {
    List<String> others = new ArrayList<>(Columns.names(table().partitionColumns()));
    settings.find(Options.DELETE_COLUMN).ifPresent(others::add);
    settings.find(Options.SEQUENCE_COLUMN).ifPresent(others::add);
    return new RowWriter(schema, table().columns(), others, table().id().toString());
  }

  PartitionColumns partitionColumns() {
    return new PartitionColumns(schema, table(), spec.fixed());
  }
}
