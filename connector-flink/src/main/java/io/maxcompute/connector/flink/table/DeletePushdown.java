package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.statement.KeylessChange;
import io.maxcompute.connector.common.write.statement.PartitionDelete;
import io.maxcompute.connector.common.write.statement.RowStatement;
import io.maxcompute.connector.common.write.statement.ServiceChange;
import io.maxcompute.connector.flink.convert.FlinkFilters;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.expressions.ResolvedExpression;

/** A DELETE that needs no Flink job: one of whole partitions, or one on a table without a key. */
final class DeletePushdown {
  private DeletePushdown() {}

  /** Empty if Flink must find the rows. */
  static Optional<ServiceChange> of(
      Settings settings, TableInfo table, List<ResolvedExpression> filters) {
    RowStatement.DELETE.check(table);
    Optional<ServiceChange> change = Optional.empty();
    if (areAllOn(table.partitionColumns(), filters)) {
      change =
          PartitionDelete.of(
              MaxCompute.connect(settings),
              table,
              FlinkFilters.pruner(filters, table.partitionColumns()));
    }
    if (change.isEmpty()
        && areAllOn(table.allColumns(), filters)
        && !settings.isSet(Options.PARTITION)) {
      change = KeylessChange.delete(table, FlinkFilters.allOf(filters, table.allColumns()));
    }
    return change;
  }

  private static boolean areAllOn(List<Column> columns, List<ResolvedExpression> filters) {
    return filters.stream().allMatch(each -> FlinkFilters.translate(each, columns).isPresent());
  }
}
