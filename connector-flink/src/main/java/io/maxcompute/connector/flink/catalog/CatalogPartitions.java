package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.flink.convert.FlinkFilters;
import io.maxcompute.connector.flink.convert.KeyValues;
import io.maxcompute.connector.flink.table.PlannerStack;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionImpl;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.PartitionAlreadyExistsException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionSpecInvalidException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.expressions.Expression;

/** Lists, adds and drops partitions. */
final class CatalogPartitions {
  private final String catalog;
  private final MaxCompute service;
  private final CatalogTables tables;

  CatalogPartitions(String catalog, MaxCompute service, CatalogTables tables) {
    this.catalog = catalog;
    this.service = service;
    this.tables = tables;
  }

  List<CatalogPartitionSpec> listPartitions(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    return listPartitions(path, new CatalogPartitionSpec(Map.of()));
  }

  List<CatalogPartitionSpec> listPartitions(ObjectPath path, CatalogPartitionSpec some)
      throws TableNotExistException, TableNotPartitionedException {
    TableInfo table = partitioned(path);
    return toFlink(
        table,
        service
            .partitions()
            .list(table, table.inKeyOrder(PartitionSpec.of(some.getPartitionSpec()))));
  }

  /**
   * Flink takes this answer as exact. So it is given only where equalities make the listing shorter
   * and every filter is decided; otherwise Flink lists everything and evaluates the filters itself.
   */
  List<CatalogPartitionSpec> listPartitionsByFilter(ObjectPath path, List<Expression> filters)
      throws TableNotExistException, TableNotPartitionedException {
    TableInfo table = partitioned(path);
    PartitionPruner pruner = FlinkFilters.pruner(filters, table.partitionColumns());
    if (!table.leadingKeys(pruner.equalities()).isEmpty()
        && filters.stream()
            .allMatch(each -> FlinkFilters.translate(each, table.partitionColumns()).isPresent())) {
      List<PartitionSpec> kept =
          service.partitions().list(table, pruner.equalities()).stream()
              .filter(pruner::mayMatch)
              .toList();
      if (kept.stream()
          .allMatch(partition -> pruner.match(partition) == PartitionPruner.Match.ALL)) {
        return toFlink(table, kept);
      }
    }
    throw new UnsupportedOperationException("Flink evaluates these filters itself");
  }

  CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec)
      throws PartitionNotExistException {
    if (!partitionExists(path, spec)) {
      throw new PartitionNotExistException(catalog, path, spec);
    }
    return new CatalogPartitionImpl(new HashMap<>(), null);
  }

  boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
    return !spellings(path, spec).isEmpty();
  }

  void createPartition(
      ObjectPath path,
      CatalogPartitionSpec spec,
      CatalogPartition partition,
      boolean ignoreIfExists)
      throws TableNotExistException,
          TableNotPartitionedException,
          PartitionSpecInvalidException,
          PartitionAlreadyExistsException {
    TableInfo table = partitioned(path);
    PartitionSpec values = table.writablePartition(PartitionSpec.of(spec.getPartitionSpec()));
    if (values.size() < table.partitionColumns().size()) {
      throw new PartitionSpecInvalidException(
          catalog, Columns.names(table.partitionColumns()), path, spec);
    }
    if (!partition.getProperties().isEmpty()) {
      throw new CatalogException(
          "Cannot add partition "
              + values
              + " to "
              + table.id()
              + ": a partition takes no properties.");
    }
    if (service.partitions().entries(table, values).isEmpty()) {
      service.ddl().addPartitions(table.id(), List.of(values));
    } else if (!ignoreIfExists) {
      throw new PartitionAlreadyExistsException(catalog, path, spec);
    }
  }

  void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean ignoreIfNotExists)
      throws PartitionNotExistException {
    List<PartitionSpec> found = spellings(path, spec);
    if (!found.isEmpty()) {
      DoneMarkers.dropWith(service, tables.find(path).orElseThrow(), found);
    } else if (!ignoreIfNotExists) {
      throw new PartitionNotExistException(catalog, path, spec);
    }
  }

  /** The stored partitions that have these values, as {@code hh=1} and {@code hh=01} both do. */
  private List<PartitionSpec> spellings(ObjectPath path, CatalogPartitionSpec spec) {
    PartitionSpec values = PartitionSpec.of(spec.getPartitionSpec());
    return tables
        .find(path)
        .filter(table -> table.isPartitioned() && values.size() == table.partitionColumns().size())
        .stream()
        .flatMap(table -> service.partitions().entries(table, table.inKeyOrder(values)).stream())
        .map(Partitions.Entry::spec)
        .toList();
  }

  private TableInfo partitioned(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    TableInfo table = tables.describe(path);
    if (!table.isPartitioned()) {
      throw new TableNotPartitionedException(catalog, path);
    }
    return table;
  }

  private static List<CatalogPartitionSpec> toFlink(
      TableInfo table, List<PartitionSpec> partitions) {
    boolean pruning = PlannerStack.isPruningPartitions();
    return partitions.stream()
        .map(
            partition ->
                new CatalogPartitionSpec(
                    pruning
                        ? KeyValues.toPlanner(table.partitionColumns(), partition, key -> key)
                        : partition.values()))
        .toList();
  }
}
