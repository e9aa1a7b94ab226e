package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What the optimiser has decided about a scan.
 *
 * @param partitions null when they have not been listed, as for a stream
 * @param filters those that chose the partitions, for the plan
 * @param rowFilter what Spark demands of each row, and checks itself
 */
record ScanSpec(
    Relation relation,
    StructType schema,
    @Nullable List<PartitionSpec> partitions,
    List<String> filters,
    long limit,
    ScanKind kind,
    Filter rowFilter) {
  static ScanSpec of(Relation relation, StructType schema) {
    return new ScanSpec(
        relation, schema, null, List.of(), ScanPlanner.NO_LIMIT, ScanKind.BATCH, Filter.ALL);
  }

  ScanSpec withSchema(StructType columns) {
    return new ScanSpec(relation, columns, partitions, filters, limit, kind, rowFilter);
  }

  ScanSpec withLimit(long rows) {
    return new ScanSpec(relation, schema, partitions, filters, rows, kind, rowFilter);
  }

  ScanSpec withKind(ScanKind other) {
    return new ScanSpec(relation, schema, partitions, filters, limit, other, rowFilter);
  }

  ScanSpec withRowFilter(Filter filter) {
    return new ScanSpec(relation, schema, partitions, filters, limit, kind, filter);
  }

  /** Keeps the partitions that pass the test. {@code equalities} narrow a first listing. */
  ScanSpec pruned(
      MaxCompute service, PartitionSpec equalities, Predicate<PartitionSpec> test, List<?> shown) {
    List<PartitionSpec> listed =
        partitions == null ? relation.partitions(service, equalities) : partitions;
    return new ScanSpec(
        relation,
        schema,
        listed.stream().filter(test).toList(),
        Stream.concat(filters.stream(), shown.stream().map(Object::toString)).toList(),
        limit,
        kind,
        rowFilter);
  }

  ScanSpec pruned(MaxCompute service, Collection<PartitionFilter> conditions) {
    PartitionSpec equalities = PartitionSpec.NONE;
    for (PartitionFilter condition : conditions) {
      equalities = condition.narrow(equalities);
    }
    return pruned(
        service,
        equalities,
        partition -> conditions.stream().allMatch(condition -> condition.mayMatch(partition)),
        List.copyOf(conditions));
  }
}
