package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.convert.KeyValues;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/**
 * Those of a query's conditions that compare partition keys with literals, with exactly Flink's
 * meaning. It serves where Flink cannot evaluate a listing itself: in a stream, in a lookup, and to
 * narrow the listing.
 */
public final class PartitionFilter implements Serializable {
  private static final long serialVersionUID = 1L;

  static final PartitionFilter ALL = new PartitionFilter(List.of(), PartitionSpec.NONE);

  /** In this order AND is the least of its parts, and OR the greatest. */
  private enum Truth {
    FALSE,
    UNKNOWN,
    TRUE;

    static Truth of(boolean holds) {
      return holds ? TRUE : FALSE;
    }

    Truth not() {
      return this == UNKNOWN ? UNKNOWN : of(this == FALSE);
    }
  }

  private interface Condition extends Function<PartitionSpec, Truth>, Serializable {}

  /** For each comparison, whether it holds when the left side is less, equal and greater. */
  private static final Map<FunctionDefinition, List<Boolean>> COMPARISONS =
      Map.of(
          BuiltInFunctionDefinitions.EQUALS, List.of(false, true, false),
          BuiltInFunctionDefinitions.NOT_EQUALS, List.of(true, false, true),
          BuiltInFunctionDefinitions.LESS_THAN, List.of(true, false, false),
          BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, List.of(true, true, false),
          BuiltInFunctionDefinitions.GREATER_THAN, List.of(false, false, true),
          BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, List.of(false, true, true));

  private record Comparison(Column key, String literal, List<Boolean> holds, boolean keyFirst)
      implements Condition {
    @Override
    public Truth apply(PartitionSpec partition) {
      String value = KeyValues.of(key, partition);
      if (value == null) {
        return Truth.UNKNOWN;
      }
      int order =
          PartitionValues.isInteger(key)
              ? Long.compare(Long.parseLong(value), Long.parseLong(literal))
              : value.compareTo(literal);
      return Truth.of(holds.get(1 + Integer.signum(keyFirst ? order : -order)));
    }

    /** A number can be stored as "01", so only text narrows a listing. */
    boolean fixesKey() {
      return !PartitionValues.isInteger(key)
          && holds.equals(COMPARISONS.get(BuiltInFunctionDefinitions.EQUALS));
    }
  }

  private final List<Condition> conditions;
  private final PartitionSpec equalities;

  private PartitionFilter(List<Condition> conditions, PartitionSpec equalities) {
    this.conditions = conditions;
    this.equalities = equalities;
  }

  /** All of the conjuncts that it {@link #understands}. */
  public static PartitionFilter of(List<? extends Expression> conjuncts, List<Column> keys) {
    List<Condition> conditions =
        conjuncts.stream().flatMap(each -> condition(each, keys).stream()).toList();
    PartitionSpec equalities = PartitionSpec.NONE;
    for (Condition condition : conditions) {
      if (condition instanceof Comparison comparison && comparison.fixesKey()) {
        equalities = equalities.with(comparison.key().name(), comparison.literal());
      }
    }
    return new PartitionFilter(conditions, equalities);
  }

  public static boolean understands(Expression conjunct, List<Column> keys) {
    return condition(conjunct, keys).isPresent();
  }

  /** The values that every matching partition has. */
  public PartitionSpec equalities() {
    return equalities;
  }

  public boolean test(PartitionSpec partition) {
    return conditions.stream().allMatch(condition -> condition.apply(partition) == Truth.TRUE);
  }

  private static Optional<Condition> condition(Expression expression, List<Column> keys) {
    if (!(expression instanceof CallExpression call)) {
      return Optional.empty();
    }
    FunctionDefinition function = call.getFunctionDefinition();
    List<Expression> arguments = call.getChildren();
    List<Boolean> holds = COMPARISONS.get(function);
    if (holds != null) {
      return comparison(arguments.get(0), arguments.get(1), holds, true, keys)
          .or(() -> comparison(arguments.get(1), arguments.get(0), holds, false, keys));
    }
    if (function == BuiltInFunctionDefinitions.IS_NOT_NULL) {
      return key(arguments.get(0), keys)
          .map(key -> partition -> Truth.of(KeyValues.of(key, partition) != null));
    }
    List<Condition> parts =
        arguments.stream().flatMap(each -> condition(each, keys).stream()).toList();
    if (parts.size() < arguments.size()) {
      return Optional.empty();
    } else if (function == BuiltInFunctionDefinitions.AND) {
      return Optional.of(partition -> Collections.min(apply(parts, partition)));
    } else if (function == BuiltInFunctionDefinitions.OR) {
      return Optional.of(partition -> Collections.max(apply(parts, partition)));
    } else if (function == BuiltInFunctionDefinitions.NOT) {
      return Optional.of(partition -> parts.get(0).apply(partition).not());
    }
    return Optional.empty();
  }

  private static List<Truth> apply(List<Condition> parts, PartitionSpec partition) {
    return parts.stream().map(part -> part.apply(partition)).toList();
  }

  private static Optional<Condition> comparison(
      Expression field,
      Expression value,
      List<Boolean> holds,
      boolean keyFirst,
      List<Column> keys) {
    return key(field, keys)
        .flatMap(
            key ->
                literal(value, key).map(literal -> new Comparison(key, literal, holds, keyFirst)));
  }

  private static Optional<Column> key(Expression expression, List<Column> keys) {
    return keys.stream()
        .filter(
            key ->
                expression instanceof FieldReferenceExpression field
                    && field.getName().equalsIgnoreCase(key.name()))
        .findFirst();
  }

  private static Optional<String> literal(Expression expression, Column key) {
    if (!(expression instanceof ValueLiteralExpression literal)) {
      return Optional.empty();
    }
    LogicalType type = literal.getOutputDataType().getLogicalType();
    if (PartitionValues.isInteger(key)) {
      return type.is(LogicalTypeFamily.INTEGER_NUMERIC)
          ? literal.getValueAs(Number.class).map(number -> Long.toString(number.longValue()))
          : Optional.empty();
    }
    // Against ASCII, the order of Java's strings is the order of UTF-8 bytes. Trailing spaces mean
    // one thing to Flink's planner and another to its runtime.
    return type.is(LogicalTypeFamily.CHARACTER_STRING)
        ? literal
            .getValueAs(String.class)
            .filter(text -> text.matches("\\p{ASCII}*") && !text.endsWith(" "))
        : Optional.empty();
  }
}
