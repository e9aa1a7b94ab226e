package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.statement.RowStatement;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.SessionRules;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * An UPDATE, a DELETE or a MERGE. Spark plans each row by row, and {@link ChangeOptimizer} then
 * hands to MaxCompute what needs no row.
 */
public final class RowOperation implements SupportsDelta {
  private final Settings settings;
  private final TableInfo table;
  private final Command command;
  private final SupportsRead source;

  public RowOperation(Settings settings, TableInfo table, Command command, SupportsRead source) {
    this.settings = settings;
    this.table = table;
    this.command = command;
    this.source = source;
    statement().check(table);
    SessionRules.add(new ChangeOptimizer());
  }

  /** Spark wants a row's id to be NOT NULL, so a Delta table repeats its partition keys as such. */
  public static List<MetadataColumn> metadataColumns(TableInfo table) {
    return table.kind() == TableInfo.Kind.DELTA
        ? Arrays.stream(SparkTypes.asPlanned(SparkTypes.toSpark(table.partitionColumns())).fields())
            .<MetadataColumn>map(key -> new OldKey(RowChange.oldName(key.name()), key.dataType()))
            .toList()
        : List.of();
  }

  private RowStatement statement() {
    return RowStatement.valueOf(command.name());
  }

  @Override
  public Command command() {
    return command;
  }

  @Override
  public NamedReference[] rowId() {
    return Stream.concat(
            table.primaryKey().stream(), metadataColumns(table).stream().map(MetadataColumn::name))
        .map(SparkTypes::reference)
        .toArray(NamedReference[]::new);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return source.newScanBuilder(CaseInsensitiveStringMap.empty());
  }

  @Override
  public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    return new DeltaWriteBuilder() {
      @Override
      public DeltaWrite build() {
        return new ChangeWrite(settings, table, statement(), info, null);
      }
    };
  }

  private record OldKey(String name, DataType dataType) implements MetadataColumn {
    @Override
    public boolean isNullable() {
      return false;
    }

    @Override
    public String comment() {
      return "The partition key again, by which UPDATE, DELETE and MERGE find a row";
    }
  }
}
