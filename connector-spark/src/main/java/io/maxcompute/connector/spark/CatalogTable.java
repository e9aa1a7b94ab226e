package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.NoSuchPartitionException;
import org.apache.spark.sql.connector.catalog.SupportsAtomicPartitionManagement;
import org.apache.spark.sql.connector.catalog.TruncatableTable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A table of the catalog, whose partitions Spark's DDL can manage too. */
final class CatalogTable extends MaxComputeTable
    implements SupportsAtomicPartitionManagement, TruncatableTable {
  private final MaxCompute service;
  private final TableInfo table;

  CatalogTable(MaxCompute service, TableInfo table) {
    // In a catalog Spark applies the session's overwrite mode itself.
    super(
        service.settings(),
        new Relation.Table(table),
        SparkTypes.toSpark(table.allColumns()),
        "static");
    this.service = service;
    this.table = table;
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
    return SparkTypes.toSpark(table.partitionColumns());
  }

  @Override
  public InternalRow[] listPartitionIdentifiers(String[] names, InternalRow values) {
    StructType keys = partitionSchema();
    return service.partitions().list(table, toSpec(List.of(names), values)).stream()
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
    service.ddl().dropPartitions(table.id(), toSpecs(partitions));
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
    service.ddl().truncatePartitions(table.id(), toSpecs(partitions));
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

  /** Spark finds a cached table by equality. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CatalogTable that
        && table.id().equals(that.table.id())
        && table.allColumns().equals(that.table.allColumns())
        && settings.equals(that.settings);
  }

  @Override
  public int hashCode() {
    return table.id().hashCode();
  }
}
