package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Translates those of Flink's conditions that mean the same as a {@link Filter}. */
public final class FlinkFilters {
  private static final Map<FunctionDefinition, Filter.Operator> OPERATORS =
      Map.of(
          BuiltInFunctionDefinitions.EQUALS, Filter.Operator.EQUAL,
          BuiltInFunctionDefinitions.NOT_EQUALS, Filter.Operator.NOT_EQUAL,
          BuiltInFunctionDefinitions.LESS_THAN, Filter.Operator.LESS,
          BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, Filter.Operator.LESS_OR_EQUAL,
          BuiltInFunctionDefinitions.GREATER_THAN, Filter.Operator.GREATER,
          BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, Filter.Operator.GREATER_OR_EQUAL);

  private FlinkFilters() {}

  /** Prunes by the conjuncts that can be translated, and passes over the others. */
  public static PartitionPruner pruner(List<? extends Expression> conjuncts, List<Column> keys) {
    return new PartitionPruner(allOf(conjuncts, keys), keys, true);
  }

  /** The conjuncts that can be translated. */
  public static Filter allOf(List<? extends Expression> conjuncts, List<Column> columns) {
    return new Filter.And(translateEach(conjuncts, columns));
  }

  /** Empty unless the whole expression can be translated, and names only these columns. */
  public static Optional<Filter> translate(Expression expression, List<Column> columns) {
    if (!(expression instanceof CallExpression call)) {
      return Optional.empty();
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<Expression> arguments = call.getChildren();
    Filter.Operator operator = OPERATORS.get(function);
    if (operator != null) {
      return comparison(arguments.get(0), operator, arguments.get(1), columns)
          .or(() -> comparison(arguments.get(1), operator.mirrored(), arguments.get(0), columns));
    }
    if (function == BuiltInFunctionDefinitions.IS_NOT_NULL) {
      return column(arguments.get(0), columns)
          .map(column -> new Filter.Not(new Filter.IsNull(column.name())));
    }
    if (function == BuiltInFunctionDefinitions.IS_NULL) {
      return column(arguments.get(0), columns).map(column -> new Filter.IsNull(column.name()));
    }
    List<Filter> operands = translateEach(arguments, columns);
    if (operands.size() < arguments.size()) {
      return Optional.empty();
    } else if (function == BuiltInFunctionDefinitions.AND) {
      return Optional.of(new Filter.And(operands));
    } else if (function == BuiltInFunctionDefinitions.OR) {
      return Optional.of(new Filter.Or(operands));
    } else if (function == BuiltInFunctionDefinitions.NOT) {
      return Optional.of(new Filter.Not(operands.get(0)));
    }
    return Optional.empty();
  }

  private static List<Filter> translateEach(
      List<? extends Expression> expressions, List<Column> columns) {
    return expressions.stream().flatMap(each -> translate(each, columns).stream()).toList();
  }

  private static Optional<Filter> comparison(
      Expression field, Filter.Operator operator, Expression value, List<Column> columns) {
    return column(field, columns)
        .flatMap(
            column ->
                literal(
                        value,
                        column,
                        ((FieldReferenceExpression) field).getOutputDataType().getLogicalType())
                    .map(literal -> new Filter.Comparison(column.name(), operator, literal)));
  }

  private static Optional<Column> column(Expression expression, List<Column> columns) {
    int index =
        expression instanceof FieldReferenceExpression field
            ? Columns.indexOf(columns, field.getName())
            : -1;
    return index < 0 ? Optional.empty() : Optional.of(columns.get(index));
  }

  private static Optional<?> literal(Expression expression, Column column, LogicalType declared) {
    if (!(expression instanceof ValueLiteralExpression literal)) {
      return Optional.empty();
    }
    LogicalType type = literal.getOutputDataType().getLogicalType();
    McType.Kind kind = column.type().kind();
    if (kind == McType.Kind.DATE) {
      return literal.getValueAs(LocalDate.class);
    } else if (kind == McType.Kind.DECIMAL) {
      // A decimal that is declared as text is compared as text.
      return declared.is(LogicalTypeRoot.DECIMAL) && type.is(LogicalTypeFamily.EXACT_NUMERIC)
          ? literal.getValueAs(Number.class).map(number -> new BigDecimal(number.toString()))
          : Optional.empty();
    } else if (PartitionValues.isInteger(column)) {
      return type.is(LogicalTypeFamily.INTEGER_NUMERIC)
          ? literal.getValueAs(Number.class).map(Number::longValue)
          : Optional.empty();
    }
    // Flink orders text sometimes as Java strings and sometimes as UTF-8, which agree on ASCII.
    // Its planner and its runtime also disagree on trailing spaces.
    return type.is(LogicalTypeFamily.CHARACTER_STRING)
            && declared.is(LogicalTypeFamily.CHARACTER_STRING)
        ? literal
            .getValueAs(String.class)
            .filter(text -> text.matches("\\p{ASCII}*") && !text.endsWith(" "))
        : Optional.empty();
  }
}
