package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.read.KeyBound;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.source.ScanSpec;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** A lone COUNT(*), which download sessions answer, and MIN and MAX of partition keys. */
final class AggregatePushdown {
  private AggregatePushdown() {}

  /** The scan that gives Flink its partial aggregates, or empty if Flink must compute them. */
  static Optional<ScanSpec> apply(
      ScanSpec scan,
      List<int[]> groupings,
      List<AggregateExpression> aggregates,
      DataType produced) {
    if (scan.isContinuous()
        || groupings.size() != 1
        || groupings.get(0).length > 0
        || aggregates.isEmpty()) {
      return Optional.empty();
    }
    if (aggregates.size() == 1 && is(aggregates.get(0), "Count1AggFunction")) {
      return Optional.of(scan.counting());
    }
    List<KeyBound> bounds =
        aggregates.stream().flatMap(each -> bound(each, scan.partitionColumns()).stream()).toList();
    return bounds.size() < aggregates.size()
        ? Optional.empty()
        : Optional.of(scan.bounding(bounds, (RowType) produced.getLogicalType()));
  }

  private static Optional<KeyBound> bound(AggregateExpression aggregate, List<Column> keys) {
    boolean greatest = is(aggregate, "MaxAggFunction");
    int key =
        greatest || is(aggregate, "MinAggFunction")
            ? Columns.indexOf(keys, aggregate.getArgs().get(0).getName())
            : -1;
    return key < 0 ? Optional.empty() : Optional.of(new KeyBound(keys.get(key), greatest));
  }

  /** By name, because the planner's classes are hidden from connectors. */
  private static boolean is(AggregateExpression aggregate, String function) {
    return aggregate.getFilterExpression().isEmpty()
        && aggregate
            .getFunctionDefinition()
            .getClass()
            .getName()
            .startsWith("org.apache.flink.table.planner.functions.aggfunctions." + function);
  }
}
