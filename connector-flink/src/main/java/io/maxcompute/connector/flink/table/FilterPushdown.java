package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.convert.FlinkFilters;
import io.maxcompute.connector.flink.source.ScanSpec;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;

/**
 * What a scan makes of a query's conditions.
 *
 * @param accepted those that prune its partitions, or that it sends to the service
 */
record FilterPushdown(ScanSpec scan, List<ResolvedExpression> accepted) {
  static FilterPushdown of(ScanSpec scan, List<ResolvedExpression> filters, TableOptions options) {
    List<Column> keys = scan.partitionColumns();
    ScanSpec pruned =
        scan.withPruning(scan.pruning().withPruner(FlinkFilters.pruner(filters, keys)));
    // An accepted filter changes the job's shape, by which a stream's state is restored.
    boolean hasState =
        !options.isBatch()
            && options.session.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL).isPresent();
    List<ResolvedExpression> sent = hasState ? List.of() : sentWith(pruned, filters);
    Relation relation = scan.relation();
    return new FilterPushdown(
        pruned.withRowFilter(
            FlinkFilters.allOf(sent, relation == null ? List.of() : relation.allColumns())),
        filters.stream()
            .filter(
                filter -> sent.contains(filter) || FlinkFilters.translate(filter, keys).isPresent())
            .toList());
  }

  /**
   * Flink shares one source among the scans of a table that accept the same filters. Accepting one
   * that is not sent would only make the table be read twice.
   */
  private static List<ResolvedExpression> sentWith(
      ScanSpec scan, List<ResolvedExpression> filters) {
    Relation relation = scan.relation();
    if (relation == null) {
      return List.of();
    }
    List<ResolvedExpression> safe =
        filters.stream()
            .filter(
                filter ->
                    !new SafeFilter(
                            FlinkFilters.allOf(List.of(filter), relation.allColumns()),
                            relation.columns())
                        .isEmpty())
            .toList();
    return safe.isEmpty() || scan.takesRowFilters() ? safe : List.of();
  }

  /** The literals in the conditions that mention one of the keys. */
  static Set<String> literalsBeside(List<Column> keys, List<ResolvedExpression> filters) {
    return filters.stream()
        .filter(
            filter ->
                parts(filter)
                    .anyMatch(
                        part ->
                            part instanceof FieldReferenceExpression field
                                && Columns.indexOf(keys, field.getName()) >= 0))
        .flatMap(FilterPushdown::parts)
        .flatMap(
            part ->
                part instanceof ValueLiteralExpression literal
                    ? literal.getValueAs(Object.class).map(Object::toString).stream()
                    : Stream.empty())
        .collect(Collectors.toSet());
  }

  private static Stream<Expression> parts(Expression expression) {
    return Stream.concat(
        Stream.of(expression), expression.getChildren().stream().flatMap(FilterPushdown::parts));
  }
}
