package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import org.apache.flink.table.types.logical.DecimalType;

/**
 * The columns of a table that is made from a query. Flink types them as tightly as the query's
 * literals allow, and would cut later values to fit.
 */
final class QueryColumns {
  private QueryColumns() {}

  static Column withoutLimits(Column column, boolean key) {
    McType type = withoutLengths(column.type());
    // Flink marks a constant NOT NULL, and its precision says nothing of later values.
    if (type.kind() == McType.Kind.DECIMAL && !column.nullable() && !key) {
      type = McType.decimal(DecimalType.MAX_PRECISION, type.scale());
    }
    return new Column(column.name(), type, !key, column.comment());
  }

  private static McType withoutLengths(McType type) {
    return switch (type.kind()) {
      case CHAR, VARCHAR -> McType.STRING;
      case ARRAY -> McType.array(withoutLengths(type.element()));
      case MAP -> McType.map(withoutLengths(type.key()), withoutLengths(type.value()));
      case STRUCT ->
          McType.struct(
              type.fields().stream()
                  .map(field -> new Column(field.name(), withoutLengths(field.type())))
                  .toList());
      default -> type;
    };
  }
}
