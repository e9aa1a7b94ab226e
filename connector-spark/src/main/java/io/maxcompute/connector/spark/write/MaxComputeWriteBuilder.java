package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.runtime.InsertClause;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;

/** Turns Spark's ways of asking for an overwrite into the partitions that it replaces. */
public class MaxComputeWriteBuilder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
  private final Settings settings;
  private final TableInfo table;
  private final LogicalWriteInfo info;
  private final OverwriteRules rules;
  private final SinkProgress progress;
  private WriteMode mode = WriteMode.APPEND;
  private PartitionSpec fixed = PartitionSpec.NONE;

  private MaxComputeWriteBuilder(
      Settings settings,
      TableInfo table,
      LogicalWriteInfo info,
      OverwriteRules rules,
      SinkProgress progress) {
    this.settings = settings;
    this.table = table;
    this.info = info;
    this.rules = rules;
    this.progress = progress;
  }

  public static WriteBuilder of(
      Settings settings,
      TableInfo table,
      LogicalWriteInfo info,
      OverwriteRules rules,
      SinkProgress progress) {
    return table.kind() == TableInfo.Kind.DELTA
        ? new Keyed(settings, table, info, rules, progress)
        : new MaxComputeWriteBuilder(settings, table, info, rules, progress);
  }

  @Override
  public WriteBuilder truncate() {
    return overwrite(new Predicate[0]);
  }

  @Override
  public WriteBuilder overwriteDynamicPartitions() {
    mode = WriteMode.OVERWRITE_DYNAMIC;
    rules.clause().forEach((key, value) -> fixed = fixed.with(key, value));
    return this;
  }

  @Override
  public WriteBuilder overwrite(Predicate[] conditions) {
    mode = WriteMode.OVERWRITE;
    for (Predicate condition : conditions) {
      Expression[] sides = condition.children();
      boolean equality = Set.of("=", "<=>").contains(condition.name());
      if (equality
          && sides[0] instanceof NamedReference column
          && sides[1] instanceof Literal<?> value) {
        fix(condition, String.join(".", column.fieldNames()), value);
      } else if (!condition.name().equals("ALWAYS_TRUE")) {
        throw refused(condition);
      }
    }
    return this;
  }

  private void fix(Predicate condition, String column, Literal<?> value) {
    int index = Columns.indexOf(table.partitionColumns(), column);
    if (index < 0 || !PartitionRows.hasText(value.dataType())) {
      throw refused(condition);
    }
    Column key = table.partitionColumns().get(index);
    String text =
        PartitionValues.checkWritable(key, PartitionRows.toText(value.value(), value.dataType()));
    String earlier = fixed.get(column);
    if (earlier != null && !earlier.equals(text)) {
      throw refused(condition);
    }
    fixed = fixed.with(column, text);
  }

  private MaxComputeException refused(Predicate condition) {
    return new MaxComputeException(
        "Cannot overwrite the rows of "
            + table.id()
            + " where "
            + condition
            + ": an overwrite replaces whole partitions. Set partition keys equal to constants, or use overwritePartitions().");
  }

  @Override
  public Write build() {
    if (mode == WriteMode.APPEND) {
      rules.clause().forEach(this::fixForAppend);
    }
    // Spark turns a MERGE that only inserts into an append, which would replace rows in silence.
    if (table.kind() == TableInfo.Kind.DELTA && InsertClause.isMerge()) {
      return new MaxComputeWrite(
          streaming ->
              WriteJob.ofChange(settings, RowChange.of(table, List.of(), true), info.schema()),
          info,
          progress);
    }
    return new MaxComputeWrite(
        streaming ->
            SchemaMerge.plan(
                settings,
                table,
                info.schema(),
                target ->
                    WriteJob.of(
                        settings,
                        target,
                        fixed,
                        rules.apply(mode, streaming),
                        info.schema(),
                        streaming)),
        info,
        progress);
  }

  /**
   * The rows bring these values too, but a write that knows its partition needs no staging. Any
   * value that Spark or {@code sink.null-partition} might turn into another is left to the rows.
   */
  private void fixForAppend(String column, String value) {
    int index = Columns.indexOf(table.partitionColumns(), column);
    if (index >= 0 && PartitionValues.isWritable(table.partitionColumns().get(index), value)) {
      fixed = fixed.with(column, value);
    }
  }

  /** A stream in update mode sends the changed rows, which only an upsert can apply. */
  private static final class Keyed extends MaxComputeWriteBuilder
      implements SupportsStreamingUpdateAsAppend {
    Keyed(
        Settings settings,
        TableInfo table,
        LogicalWriteInfo info,
        OverwriteRules rules,
        SinkProgress progress) {
      super(settings, table, info, rules, progress);
    }
  }
}
