package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.spark.convert.DeclaredTypes;
import io.maxcompute.connector.spark.runtime.DriverClient;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Takes columns, partition filters, counts and a limit from the optimiser. */
public final class MaxComputeScanBuilder extends CatalystScanBuilder
    implements SupportsPushDownAggregates, SupportsPushDownLimit {
  private final DriverClient client;
  private final Relation relation;
  private final StructType tableSchema;
  private final List<String> pruning = new ArrayList<>();
  private StructType readSchema;
  private @Nullable List<PartitionSpec> partitions;
  private @Nullable PushedAggregate aggregate;
  private long limit = ScanPlanner.NO_LIMIT;

  public MaxComputeScanBuilder(Settings settings, Relation relation, StructType schema) {
    DeclaredTypes.check(schema, relation.allColumns(), relation.toString());
    this.client = new DriverClient(settings);
    this.relation = relation;
    this.tableSchema = schema;
    this.readSchema = schema;
  }

  @Override
  public void pruneColumns(StructType required) {
    // Tunnel sends whole columns, so nested fields stay.
    readSchema =
        new StructType(
            Arrays.stream(required.fieldNames())
                .map(name -> tableSchema.apply(name))
                .toArray(StructField[]::new));
  }

  @Override
  List<Expression> push(List<Expression> conditions) {
    if (relation.partitionColumns().isEmpty()) {
      return conditions;
    }
    Map<Expression, PartitionFilter> filters = new LinkedHashMap<>();
    for (Expression condition : conditions) {
      PartitionFilter.impliedBy(condition, relation.partitionColumns())
          .ifPresent(filter -> filters.put(condition, filter));
    }
    PartitionSpec equalities = PartitionSpec.NONE;
    for (PartitionFilter filter : filters.values()) {
      equalities = filter.narrow(equalities);
      pruning.add(filter.toString());
    }
    partitions =
        (partitions == null ? relation.partitions(client.service(), equalities) : partitions)
            .stream()
                .filter(
                    partition ->
                        filters.values().stream().allMatch(filter -> filter.mayMatch(partition)))
                .toList();
    return conditions.stream()
        .filter(each -> !(filters.containsKey(each) && filters.get(each).settles(each)))
        .toList();
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    aggregate = PushedAggregate.of(aggregation, relation, tableSchema).orElse(null);
    return aggregate != null;
  }

  @Override
  public boolean pushLimit(int rows) {
    limit = rows;
    return true;
  }

  @Override
  public Scan build() {
    return aggregate == null
        ? scan(readSchema)
        : new AggregateScan(scan(new StructType()), aggregate);
  }

  private MaxComputeScan scan(StructType columns) {
    return new MaxComputeScan(client, relation, columns, partitions, List.copyOf(pruning), limit);
  }
}
