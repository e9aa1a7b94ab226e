package io.maxcompute.connector.common.filter;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.type.Column;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Writes the conditions of a {@link SafeFilter}. Names and literals are always quoted. */
enum FilterText {
  SQL,
  /** As the vendor's clients write a predicate for the Storage API. */
  STORAGE;

  String allOf(List<Filter> conditions, List<Column> columns) {
    return join(conditions, " AND ", columns);
  }

  private String join(List<Filter> conditions, String keyword, List<Column> columns) {
    return conditions.stream()
        .map(each -> condition(each, columns))
        .collect(Collectors.joining(keywords(keyword)));
  }

  private String condition(Filter filter, List<Column> columns) {
    if (filter instanceof Filter.And and) {
      return "(" + join(and.operands(), " AND ", columns) + ")";
    } else if (filter instanceof Filter.Or or) {
      return "(" + join(or.operands(), " OR ", columns) + ")";
    } else if (filter instanceof Filter.Comparison test) {
      return Sql.name(test.column())
          + symbol(test.operator())
          + literal(test.literal(), test.column(), columns);
    }
    String not = filter instanceof Filter.Not ? " NOT" : "";
    Filter test = filter instanceof Filter.Not negation ? negation.operand() : filter;
    if (test instanceof Filter.In in) {
      return in.literals().stream()
          .map(each -> literal(each, in.column(), columns))
          .collect(Collectors.joining(", ", Sql.name(in.column()) + keywords(not + " IN ("), ")"));
    }
    return Sql.name(((Filter.IsNull) test).column()) + keywords(" IS" + not + " NULL");
  }

  String literal(Object value, String column, List<Column> columns) {
    if (value instanceof BigDecimal decimal) {
      // SQL takes a bare fraction for a DOUBLE.
      return this == STORAGE
          ? decimal.toPlainString()
          : "CAST('%s' AS %s)"
              .formatted(
                  decimal.toPlainString(),
                  columns.get(Columns.indexOf(columns, column)).type().toSql());
    } else if (value instanceof LocalDate date) {
      return "DATE'" + date + "'";
    }
    return value instanceof String text ? Sql.literal(text) : value.toString();
  }

  private String keywords(String text) {
    return this == SQL ? text : text.toLowerCase(Locale.ROOT);
  }

  private static String symbol(Filter.Operator operator) {
    return switch (operator) {
      case EQUAL -> " = ";
      case NOT_EQUAL -> " != ";
      case LESS -> " < ";
      case LESS_OR_EQUAL -> " <= ";
      case GREATER -> " > ";
      case GREATER_OR_EQUAL -> " >= ";
    };
  }
}
