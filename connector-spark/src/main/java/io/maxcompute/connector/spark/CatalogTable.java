package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.TimeTravel;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.Caller;
import io.maxcompute.connector.spark.runtime.InsertClause;
import io.maxcompute.connector.spark.runtime.SessionRules;
import io.maxcompute.connector.spark.write.PaddedTarget;
import io.maxcompute.connector.spark.write.RowOperation;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.NoSuchPartitionException;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsAtomicPartitionManagement;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table of the catalog, whose partitions Spark's DDL can manage too. */
final class CatalogTable extends MaxComputeTable
    implements SupportsAtomicPartitionManagement,
        SupportsMetadataColumns,
        SupportsRowLevelOperations,
        TruncatableTable {
  private final MaxCompute service;
  private final TableInfo table;
  private final boolean mayBeMergedWithChars;

  CatalogTable(MaxCompute service, TableInfo table, Map<String, String> options) {
    this(
        service,
        table,
        TimeTransforms.of(table).isPresent() ? table.columns() : table.allColumns(),
        options);
  }

  CatalogTable(
      MaxCompute service, TableInfo table, List<Column> shown, Map<String, String> options) {
    super(service.settings(), new Relation.Table(table), SparkTypes.toSpark(shown), options);
    this.service = service;
    this.table = table;
    boolean hasChars = CharVarcharUtils.hasCharVarchar(schema());
    mayBeMergedWithChars = hasChars && InsertClause.mayBeInMerge();
    if (hasChars) {
      SessionRules.add(new PaddedTarget());
    }
  }

  /**
   * Before 4.1, Spark turns a MERGE that only inserts into an append, and then takes that for
   * unresolved, since only its values are still marked as CHAR or VARCHAR. It has cast and checked
   * them by then, so that one test is waived. The rule that casts and checks any other write does
   * not ask it.
   */
  @Override
  public Set<TableCapability> capabilities() {

    if (!(mayBeMergedWithChars && Caller.IS_WRITE_RESOLVED.isCalling())) {
      return super.capabilities();
    }
    Set<TableCapability> capabilities = EnumSet.copyOf(super.capabilities());
    capabilities.add(TableCapability.ACCEPT_ANY_SCHEMA);
    return capabilities;
  }

  @Override
  boolean sparkAppliesItsMode() {
    return true;
  }

  @Override
  StructType readableSchema() {
    return SparkTypes.toSpark(table.allColumns());
  }

  @Override
  public Transform[] partitioning() {
    return TimeTransforms.of(table)
        .map(transform -> new Transform[] {transform})
        .orElseGet(super::partitioning);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    return Stream.concat(
            TimeTransforms.of(table).map(unused -> TimeTransforms.HIDDEN_KEY).stream(),
            RowOperation.metadataColumns(table).stream())
        .toArray(MetadataColumn[]::new);
  }

  @Override
  public RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    return () -> new RowOperation(settings, table, info.command(), this);
  }

  @Override
  public boolean truncateTable() {
    if (table.isPartitioned()) {
      service
          .ddl()
          .truncatePartitions(table.id(), service.partitions().list(table, PartitionSpec.NONE));
    } else {
      service.ddl().truncate(table.id());
    }
    return true;
  }

  @Override
  public StructType partitionSchema() {
    return SparkTypes.asPlanned(SparkTypes.toSpark(table.partitionColumns()));
  }

  @Override
  public InternalRow[] listPartitionIdentifiers(String[] names, InternalRow values) {
    StructType keys = partitionSchema();
    return stored(toSpec(List.of(names), values))
        .map(table::canonical)
        .distinct()
        .map(partition -> PartitionRows.toRow(partition, keys, table.partitionColumns()))
        .toArray(InternalRow[]::new);
  }

  @Override
  public void createPartitions(InternalRow[] partitions, Map<String, String>[] properties) {
    if (Arrays.stream(properties).anyMatch(each -> !each.isEmpty())) {
      throw noMetadata();
    }
    service
        .ddl()
        .addPartitions(
            table.id(), toSpecs(partitions).stream().map(table::writablePartition).toList());
  }

  @Override
  public boolean dropPartitions(InternalRow[] partitions) {
    DoneMarkers.dropWith(service, table, stored(partitions));
    return true;
  }

  @Override
  public boolean truncatePartition(InternalRow partition) throws NoSuchPartitionException {
    if (!partitionExists(partition)) {
      throw new NoSuchPartitionException(name(), partition, partitionSchema());
    }
    return truncatePartitions(new InternalRow[] {partition});
  }

  @Override
  public boolean truncatePartitions(InternalRow[] partitions) {
    service.ddl().truncatePartitions(table.id(), stored(partitions));
    return true;
  }

  @Override
  public Map<String, String> loadPartitionMetadata(InternalRow partition) {
    return Map.of();
  }

  @Override
  public void replacePartitionMetadata(InternalRow partition, Map<String, String> properties) {
    throw noMetadata();
  }

  private MaxComputeException noMetadata() {
    return new MaxComputeException(
        "Cannot give a partition of " + table.id() + " a location or properties. Leave them out.");
  }

  /**
   * The partitions with these values as the service spells them, such as both hh=01 and hh=1. Done
   * markers are managed like any other.
   */
  private Stream<PartitionSpec> stored(PartitionSpec selection) {
    return service.partitions().entries(table, selection).stream().map(Partitions.Entry::spec);
  }

  private List<PartitionSpec> stored(InternalRow[] partitions) {
    List<PartitionSpec> named = toSpecs(partitions);
    if (table.partitionColumns().stream().noneMatch(PartitionValues::hasSeveralSpellings)) {
      return named;
    }
    Set<PartitionSpec> wanted = named.stream().map(table::canonical).collect(Collectors.toSet());
    return stored(PartitionSpec.NONE)
        .filter(spec -> wanted.contains(table.canonical(spec)))
        .toList();
  }

  private List<PartitionSpec> toSpecs(InternalRow[] partitions) {
    return Arrays.stream(partitions)
        .map(row -> toSpec(Columns.names(table.partitionColumns()), row))
        .toList();
  }

  private PartitionSpec toSpec(List<String> names, InternalRow values) {
    StructType keys = partitionSchema();
    PartitionSpec spec = PartitionSpec.NONE;
    for (int i = 0; i < names.size(); i++) {
      DataType type = keys.fields()[SparkTypes.indexOf(keys, names.get(i))].dataType();
      String text = PartitionRows.toText(values.get(i, type), type);
      if (text == null) {
        throw new MaxComputeException(
            "Cannot use NULL for partition column " + names.get(i) + " of " + table.id() + ".");
      }
      spec = spec.with(names.get(i), text);
    }
    return spec;
  }

  /** Spark finds a cached table by equality, and must still find it after an option has changed. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CatalogTable that
        && table.id().equals(that.table.id())
        && table.allColumns().equals(that.table.allColumns())
        && TimeTravel.asked(settings).equals(TimeTravel.asked(that.settings))
        && settings.find(Options.ENDPOINT).equals(that.settings.find(Options.ENDPOINT));
  }

  @Override
  public int hashCode() {
    return table.id().hashCode();
  }
}
