package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.spark.convert.DeclaredTypes;
import io.maxcompute.connector.spark.runtime.DriverClient;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes columns, filters, aggregates and a limit, through Spark's public interfaces. */
public final class MaxComputeScanBuilder
    implements SupportsPushDownRequiredColumns,
        SupportsPushDownV2Filters,
        SupportsPushDownAggregates,
        SupportsPushDownLimit {
  private static final Logger LOG = LoggerFactory.getLogger(MaxComputeScanBuilder.class);

  private final DriverClient client;
  private final Relation relation;
  private final StructType tableSchema;
  private ScanSpec spec;
  private @Nullable Scan aggregated;

  private MaxComputeScanBuilder(Settings settings, Relation relation, StructType schema) {
    DeclaredTypes.check(schema, relation.allColumns(), relation.toString());
    this.client = new DriverClient(settings);
    this.relation = relation;
    this.tableSchema = schema;
    spec = ScanSpec.of(relation, schema);
  }

  /** A builder that takes Catalyst's filters too, if this Spark has the classes for that. */
  public static ScanBuilder create(Settings settings, Relation relation, StructType schema) {
    MaxComputeScanBuilder builder = new MaxComputeScanBuilder(settings, relation, schema);
    try {
      return CatalystScanBuilder.around(builder);
    } catch (LinkageError e) {
      LOG.warn(
          "On this version of Spark, only plain comparisons prune the partitions of {}: {}",
          relation,
          e.toString());
      return builder;
    }
  }

  @Override
  public void pruneColumns(StructType required) {
    // Tunnel sends whole columns, so nested fields stay.
    spec =
        spec.withSchema(
            new StructType(
                Arrays.stream(required.fieldNames()).map(this::field).toArray(StructField[]::new)));
  }

  private StructField field(String name) {
    StructField field = tableSchema.apply(RowChange.columnOf(name));
    return new StructField(name, field.dataType(), field.nullable(), field.metadata());
  }

  /** Returns all the predicates, which tells Spark to check each again. */
  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    Filter filter = SparkFilters.translate(predicates);
    filterRows(filter);
    if (!keys().isEmpty()) {
      PartitionPruner pruner = new PartitionPruner(filter, keys());
      spec =
          spec.pruned(client.service(), pruner.equalities(), pruner::mayMatch, List.of(predicates));
    }
    return predicates;
  }

  @Override
  public Predicate[] pushedPredicates() {
    // Spark only logs these. The scan's description shows the filters.
    return new Predicate[0];
  }

  List<Column> keys() {
    return relation.partitionColumns();
  }

  /** The service may use the filter or ignore it, so Spark must still apply it. */
  void filterRows(Filter filter) {
    spec = spec.withRowFilter(filter);
  }

  void prune(Collection<PartitionFilter> filters) {
    spec = spec.pruned(client.service(), filters);
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    aggregated =
        PushedAggregate.of(aggregation, relation, tableSchema)
            .flatMap(aggregate -> AggregateScan.of(new MaxComputeScan(client, spec), aggregate))
            .orElse(null);
    return aggregated != null;
  }

  @Override
  public boolean pushLimit(int rows) {
    spec = spec.withLimit(rows);
    return true;
  }

  @Override
  public Scan build() {
    return aggregated == null ? new MaxComputeScan(client, spec) : aggregated;
  }
}
