package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.jspecify.annotations.Nullable;

/** Translates Catalyst's conditions on plain columns. */
public final class CatalystFilters {
  private static final Filter OPAQUE = new Filter.Opaque();

  private CatalystFilters() {}

  /** All the conditions together. */
  static Filter translate(List<Expression> conditions) {
    return new Filter.And(translateEach(conditions, false));
  }

  public static Filter translate(Expression condition) {
    return condition.equals(Literal.TrueLiteral()) ? Filter.ALL : translate(List.of(condition));
  }

  /** The literal's value as a {@link Filter} holds it, or null if it cannot. */
  public static @Nullable Object valueOf(Literal literal) {
    return SparkFilters.literal(literal.value(), literal.dataType());
  }

  private static List<Filter> translateEach(List<Expression> conditions, boolean negated) {
    return conditions.stream().map(each -> translate(each, negated)).toList();
  }

  /** A NULL result is as good as false, except under a negation. */
  private static Filter translate(Expression condition, boolean negated) {
    List<Expression> operands = ScalaCollections.toJava(condition.children());
    if (condition instanceof And) {
      return new Filter.And(translateEach(operands, negated));
    } else if (condition instanceof Or) {
      return new Filter.Or(translateEach(operands, negated));
    } else if (condition instanceof Not not) {
      return new Filter.Not(translate(not.child(), !negated));
    } else if (condition instanceof BinaryComparison test
        && !(negated && test instanceof EqualNullSafe)) {
      return comparison(SparkFilters.OPERATORS.get(test.symbol()), operands);
    } else if (operands.isEmpty() || !(operands.get(0) instanceof Attribute column)) {
      return OPAQUE;
    } else if (condition instanceof IsNull) {
      return new Filter.IsNull(column.name());
    } else if (condition instanceof IsNotNull) {
      return new Filter.Not(new Filter.IsNull(column.name()));
    } else if (condition instanceof InSet set) {
      return in(column, ScalaCollections.toJava(set.hset().toSeq()), negated);
    } else if (condition instanceof In
        && operands.stream().skip(1).allMatch(Literal.class::isInstance)) {
      return in(
          column,
          operands.stream().skip(1).map(each -> ((Literal) each).value()).toList(),
          negated);
    }
    return OPAQUE;
  }

  private static Filter comparison(Filter.@Nullable Operator operator, List<Expression> sides) {
    for (int side = 0; operator != null && side < 2; side++) {
      if (sides.get(side) instanceof Attribute column
          && sides.get(1 - side) instanceof Literal constant) {
        Object literal = SparkFilters.literal(constant.value(), column.dataType());
        return literal == null
            ? OPAQUE
            : new Filter.Comparison(
                column.name(), side == 0 ? operator : operator.mirrored(), literal);
      }
    }
    return OPAQUE;
  }

  private static Filter in(Attribute column, List<?> values, boolean negated) {
    Set<Object> literals = new HashSet<>();
    for (Object value : values) {
      Object literal = SparkFilters.literal(value, column.dataType());
      if (literal != null) {
        literals.add(literal);
      } else if (negated || value != null) {
        return OPAQUE;
      }
    }
    return new Filter.In(column.name(), literals);
  }
}
