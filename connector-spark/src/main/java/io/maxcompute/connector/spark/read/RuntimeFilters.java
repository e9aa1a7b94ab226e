package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.PartitionRows;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;

/** The join keys that Spark's dynamic partition pruning hands over. */
final class RuntimeFilters {
  private RuntimeFilters() {}

  /**
   * Keeps every partition for a filter that it does not know, because Spark checks the rows too.
   */
  static Predicate<PartitionSpec> toTest(
      org.apache.spark.sql.connector.expressions.filter.Predicate filter, List<Column> keys) {
    Expression[] operands = filter.children();
    if (!Set.of("IN", "=").contains(filter.name())
        || !(operands[0] instanceof NamedReference reference)) {
      return partition -> true;
    }
    int index = Columns.indexOf(keys, reference.fieldNames()[0]);
    Set<String> wanted = new HashSet<>();
    for (int i = 1; i < operands.length; i++) {
      if (index < 0
          || !(operands[i] instanceof Literal<?> literal)
          || !PartitionRows.hasText(literal.dataType())) {
        return partition -> true;
      }
      String text = PartitionRows.toText(literal.value(), literal.dataType());
      if (text != null) {
        wanted.add(PartitionValues.canonical(keys.get(index), text));
      }
    }
    return partition -> !wanted.isEmpty() && wanted.contains(canonical(keys.get(index), partition));
  }

  private static String canonical(Column key, PartitionSpec partition) {
    return PartitionValues.canonical(key, partition.value(key.name()));
  }
}
