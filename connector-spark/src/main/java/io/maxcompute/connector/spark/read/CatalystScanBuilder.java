package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import org.apache.spark.sql.execution.datasources.v2.FileScanBuilder;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Map$;

/**
 * Receives filters as Catalyst expressions, since their public forms drop casts and functions. Up
 * to 4.0 Spark offers them only to a file source, so this poses as a file source with no files.
 */
final class CatalystScanBuilder extends FileScanBuilder
    implements SupportsPushDownAggregates, SupportsPushDownLimit {
  private final MaxComputeScanBuilder builder;

  private CatalystScanBuilder(MaxComputeScanBuilder builder) {
    super(SparkSession.active(), noFiles(), new StructType());
    this.builder = builder;
  }

  /** Throws a {@link LinkageError} on a Spark whose classes differ. */
  static ScanBuilder around(MaxComputeScanBuilder builder) {
    return new CatalystScanBuilder(builder);
  }

  private static InMemoryFileIndex noFiles() {
    return new InMemoryFileIndex(
        SparkSession.active(),
        ScalaCollections.toScala(List.of()),
        Map$.MODULE$.empty(),
        Option.empty(),
        NoopCache$.MODULE$,
        Option.apply(PartitionSpec.emptySpec()),
        Option.empty());
  }

  /** Returns the conditions that Spark must still check. */
  private List<Expression> push(List<Expression> conditions) {
    builder.filterRows(CatalystFilters.translate(conditions));
    if (builder.keys().isEmpty()) {
      return conditions;
    }
    Map<Expression, PartitionFilter> filters = new LinkedHashMap<>();
    for (Expression condition : conditions) {
      PartitionFilter.impliedBy(condition, builder.keys())
          .ifPresent(filter -> filters.put(condition, filter));
    }
    builder.prune(filters.values());
    return conditions.stream()
        .filter(each -> !(filters.containsKey(each) && filters.get(each).settles(each)))
        .toList();
  }

  /** The inherited method under Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public scala.collection.immutable.Seq<Expression> pushFilters(
      scala.collection.immutable.Seq<Expression> filters) {
    return ScalaCollections.toScala(push(ScalaCollections.toJava(filters)));
  }

  /** The inherited method under Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public scala.collection.Seq<Expression> pushFilters(scala.collection.Seq<Expression> filters) {
    return ScalaCollections.toScala(push(ScalaCollections.toJava(filters)));
  }

  @Override
  public Predicate[] pushedFilters() {
    return builder.pushedPredicates();
  }

  @Override
  public void pruneColumns(StructType required) {
    builder.pruneColumns(required);
  }

  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    return builder.pushAggregation(aggregation);
  }

  @Override
  public boolean pushLimit(int rows) {
    return builder.pushLimit(rows);
  }

  @Override
  public Scan build() {
    return builder.build();
  }
}
