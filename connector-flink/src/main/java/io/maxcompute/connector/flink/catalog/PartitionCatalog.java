package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.convert.KeyValues;
import io.maxcompute.connector.flink.source.PartitionFilter;
import io.maxcompute.connector.flink.table.Planner;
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
abstract class PartitionCatalog extends DatabaseCatalog {
  PartitionCatalog(String name, Settings settings) {
    super(name, settings);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    return listPartitions(path, new CatalogPartitionSpec(Map.of()));
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path, CatalogPartitionSpec some)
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
   * and every filter is understood; otherwise Flink lists everything and evaluates the filters
   * itself.
   */
  @Override
  public List<CatalogPartitionSpec> listPartitionsByFilter(
      ObjectPath path, List<Expression> filters)
      throws TableNotExistException, TableNotPartitionedException {
    TableInfo table = partitioned(path);
    PartitionFilter filter = PartitionFilter.of(filters, table.partitionColumns());
    if (table.leadingKeys(filter.equalities()).isEmpty()
        || !filters.stream()
            .allMatch(each -> PartitionFilter.understands(each, table.partitionColumns()))) {
      throw new UnsupportedOperationException("Flink evaluates these filters itself");
    }
    return toFlink(
        table,
        service.partitions().list(table, filter.equalities()).stream()
            .filter(filter::test)
            .toList());
  }

  @Override
  public CatalogPartition getPartition(ObjectPath path, CatalogPartitionSpec spec)
      throws PartitionNotExistException {
    if (!partitionExists(path, spec)) {
      throw new PartitionNotExistException(getName(), path, spec);
    }
    return new CatalogPartitionImpl(new HashMap<>(), null);
  }

  @Override
  public boolean partitionExists(ObjectPath path, CatalogPartitionSpec spec) {
    return !spellings(path, spec).isEmpty();
  }

  @Override
  public void createPartition(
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
          getName(), Columns.names(table.partitionColumns()), path, spec);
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
      throw new PartitionAlreadyExistsException(getName(), path, spec);
    }
  }

  @Override
  public void dropPartition(ObjectPath path, CatalogPartitionSpec spec, boolean ignoreIfNotExists)
      throws PartitionNotExistException {
    List<PartitionSpec> found = spellings(path, spec);
    if (!found.isEmpty()) {
      service.ddl().dropPartitions(id(path), found);
    } else if (!ignoreIfNotExists) {
      throw new PartitionNotExistException(getName(), path, spec);
    }
  }

  /** The stored partitions that have these values, as {@code hh=1} and {@code hh=01} both do. */
  private List<PartitionSpec> spellings(ObjectPath path, CatalogPartitionSpec spec) {
    PartitionSpec values = PartitionSpec.of(spec.getPartitionSpec());
    return find(path)
        .filter(table -> table.isPartitioned() && values.size() == table.partitionColumns().size())
        .stream()
        .flatMap(table -> service.partitions().entries(table, table.inKeyOrder(values)).stream())
        .map(Partitions.Entry::spec)
        .toList();
  }

  private TableInfo partitioned(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    TableInfo table = describe(path);
    if (!table.isPartitioned()) {
      throw new TableNotPartitionedException(getName(), path);
    }
    return table;
  }

  private static List<CatalogPartitionSpec> toFlink(
      TableInfo table, List<PartitionSpec> partitions) {
    boolean pruning = Planner.isPruningPartitions();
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
