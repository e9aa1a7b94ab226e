package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.PartitionPruner;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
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

/**
 * Translates those of Flink's conditions on partition keys that mean the same as a {@link Filter}.
 */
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
    return new PartitionPruner(new Filter.And(translateEach(conjuncts, keys)), keys, true);
  }

  /** Empty unless the whole expression can be translated. */
  public static Optional<Filter> translate(Expression expression, List<Column> keys) {
    if (!(expression instanceof CallExpression call)) {
      return Optional.empty();
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<Expression> arguments = call.getChildren();
    Filter.Operator operator = OPERATORS.get(function);
    if (operator != null) {
      return comparison(arguments.get(0), operator, arguments.get(1), keys)
          .or(() -> comparison(arguments.get(1), operator.mirrored(), arguments.get(0), keys));
    }
    if (function == BuiltInFunctionDefinitions.IS_NOT_NULL) {
      return key(arguments.get(0), keys).map(key -> new Filter.Not(new Filter.IsNull(key.name())));
    }
    List<Filter> operands = translateEach(arguments, keys);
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
      List<? extends Expression> expressions, List<Column> keys) {
    return expressions.stream().flatMap(each -> translate(each, keys).stream()).toList();
  }

  private static Optional<Filter> comparison(
      Expression field, Filter.Operator operator, Expression value, List<Column> keys) {
    return key(field, keys)
        .flatMap(
            key ->
                literal(value, key)
                    .map(literal -> new Filter.Comparison(key.name(), operator, literal)));
  }

  private static Optional<Column> key(Expression expression, List<Column> keys) {
    int index =
        expression instanceof FieldReferenceExpression field
            ? Columns.indexOf(keys, field.getName())
            : -1;
    return index < 0 ? Optional.empty() : Optional.of(keys.get(index));
  }

  private static Optional<?> literal(Expression expression, Column key) {
    if (!(expression instanceof ValueLiteralExpression literal)) {
      return Optional.empty();
    }
    LogicalType type = literal.getOutputDataType().getLogicalType();
    if (PartitionValues.isInteger(key)) {
      return type.is(LogicalTypeFamily.INTEGER_NUMERIC)
          ? literal.getValueAs(Number.class).map(Number::longValue)
          : Optional.empty();
    }
    // Flink orders text sometimes as Java strings and sometimes as UTF-8, which agree on ASCII.
    // Its planner and its runtime also disagree on trailing spaces.
    return type.is(LogicalTypeFamily.CHARACTER_STRING)
        ? literal
            .getValueAs(String.class)
            .filter(text -> text.matches("\\p{ASCII}*") && !text.endsWith(" "))
        : Optional.empty();
  }
}
