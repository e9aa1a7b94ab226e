package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Translates the predicates of Spark's public interface. */
final class SparkFilters {
  static final Map<String, Filter.Operator> OPERATORS =
      Map.of(
          "=",
          Filter.Operator.EQUAL,
          "<=>",
          Filter.Operator.EQUAL,
          "<>",
          Filter.Operator.NOT_EQUAL,
          "<",
          Filter.Operator.LESS,
          "<=",
          Filter.Operator.LESS_OR_EQUAL,
          ">",
          Filter.Operator.GREATER,
          ">=",
          Filter.Operator.GREATER_OR_EQUAL);
  private static final Filter OPAQUE = new Filter.Opaque();

  private SparkFilters() {}

  /** All the predicates together. */
  static Filter translate(Predicate[] predicates) {
    return new Filter.And(translateEach(predicates, false));
  }

  private static List<Filter> translateEach(Expression[] conditions, boolean negated) {
    return Stream.of(conditions)
        .map(each -> each instanceof Predicate predicate ? translate(predicate, negated) : OPAQUE)
        .toList();
  }

  /** A NULL result is as good as false, except under a negation. */
  private static Filter translate(Predicate predicate, boolean negated) {
    Expression[] operands = predicate.children();
    return switch (predicate.name()) {
      case "AND" -> new Filter.And(translateEach(operands, negated));
      case "OR" -> new Filter.Or(translateEach(operands, negated));
      case "NOT" -> new Filter.Not(translateEach(operands, !negated).get(0));
      case "IS_NULL" -> isNull(operands[0]);
      case "IS_NOT_NULL" -> new Filter.Not(isNull(operands[0]));
      case "IN" -> in(operands, negated);
      case "<=>" -> negated ? OPAQUE : comparison(predicate);
      default -> comparison(predicate);
    };
  }

  private static Filter isNull(Expression operand) {
    String column = column(operand);
    return column == null ? OPAQUE : new Filter.IsNull(column);
  }

  private static Filter comparison(Predicate predicate) {
    Filter.Operator operator = OPERATORS.get(predicate.name());
    Expression[] operands = predicate.children();
    for (int side = 0; operator != null && side < 2; side++) {
      String column = column(operands[side]);
      Object literal = literal(operands[1 - side]);
      if (column != null && literal != null) {
        return new Filter.Comparison(column, side == 0 ? operator : operator.mirrored(), literal);
      }
    }
    return OPAQUE;
  }

  private static Filter in(Expression[] operands, boolean negated) {
    Set<Object> literals = new HashSet<>();
    for (int i = 1; i < operands.length; i++) {
      Object literal = literal(operands[i]);
      if (literal != null) {
        literals.add(literal);
      } else if (negated || !(operands[i] instanceof Literal<?> given && given.value() == null)) {
        return OPAQUE;
      }
    }
    String column = column(operands[0]);
    return column == null ? OPAQUE : new Filter.In(column, literals);
  }

  private static @Nullable String column(Expression operand) {
    return operand instanceof NamedReference reference && reference.fieldNames().length == 1
        ? reference.fieldNames()[0]
        : null;
  }

  private static @Nullable Object literal(Expression operand) {
    return operand instanceof Literal<?> literal
        ? literal(literal.value(), literal.dataType())
        : null;
  }

  /** Null for NULL, and for what a {@link Filter} cannot hold, such as text with a collation. */
  static @Nullable Object literal(@Nullable Object value, DataType type) {
    if (value instanceof Number number && SparkTypes.isInteger(type)) {
      return number.longValue();
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal();
    } else if (value instanceof Integer days && type.equals(DataTypes.DateType)) {
      return LocalDate.ofEpochDay(days);
    }
    return value instanceof UTF8String text
            && type.equals(DataTypes.StringType)
            && UTF8String.fromString(text.toString()).equals(text)
        ? text.toString()
        : null;
  }
}
