package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedPredicate;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.types.StructType;

/**
 * A condition on partition values alone. Spark's own interpreter evaluates it, so NULL, casts and
 * order mean what they mean anywhere else in the query.
 */
final class PartitionFilter {
  private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?[0-9]+");

  private final Expression condition;
  private final StructType referenced;
  private final List<Column> keys = new ArrayList<>();
  private final InterpretedPredicate predicate;
  private boolean undecided;

  private PartitionFilter(Expression condition, List<Column> allKeys) {
    this.condition = condition;
    List<Attribute> attributes = ScalaCollections.toJava(condition.references().toSeq());
    StructType schema = new StructType();
    for (Attribute attribute : attributes) {
      schema = schema.add(attribute.name(), attribute.dataType());
      keys.add(allKeys.get(Columns.indexOf(allKeys, attribute.name())));
    }
    referenced = schema;
    predicate =
        new InterpretedPredicate(
            BindReferences.bindReference(
                condition,
                package$.MODULE$.AttributeSeq(ScalaCollections.toScala(attributes)),
                false));
    predicate.initialize(0);
  }

  /** What the condition demands of a row's partition, if anything. */
  static Optional<PartitionFilter> impliedBy(Expression condition, List<Column> keys) {
    return implied(condition, keys).map(implied -> new PartitionFilter(implied, keys));
  }

  private static Optional<Expression> implied(Expression condition, List<Column> keys) {
    if (needsOnly(keys, condition)) {
      return Optional.of(condition);
    }
    if (condition instanceof And and) {
      return Stream.concat(implied(and.left(), keys).stream(), implied(and.right(), keys).stream())
          .reduce(And::new);
    }
    if (condition instanceof Or or) {
      return implied(or.left(), keys)
          .flatMap(left -> implied(or.right(), keys).map(right -> new Or(left, right)));
    }
    return Optional.empty();
  }

  private static boolean needsOnly(List<Column> keys, Expression expression) {
    if (expression instanceof Attribute attribute) {
      return Columns.indexOf(keys, attribute.name()) >= 0;
    }
    return expression.deterministic()
        && !(expression instanceof Unevaluable || expression instanceof PlanExpression<?>)
        && ScalaCollections.toJava(expression.children()).stream()
            .allMatch(child -> needsOnly(keys, child));
  }

  /** Adds this condition to a selection, if it sets a key equal to a constant. */
  PartitionSpec narrow(PartitionSpec selection) {
    if ((condition instanceof EqualTo || condition instanceof EqualNullSafe) && keys.size() == 1) {
      List<Expression> sides = ScalaCollections.toJava(condition.children());
      for (int i = 0; i < 2; i++) {
        if (sides.get(i) instanceof Attribute
            && sides.get(1 - i) instanceof Literal literal
            && PartitionRows.hasText(literal.dataType())) {
          String text = PartitionRows.toText(literal.value(), literal.dataType());
          return text == null ? selection : selection.with(keys.get(0).name(), text);
        }
      }
    }
    return selection;
  }

  /** False only if no row of the partition can meet the condition. */
  boolean mayMatch(PartitionSpec partition) {
    try {
      return predicate.eval(toRow(partition));
    } catch (Exception e) {
      // Such as a cast in ANSI mode. Spark raises it again if a row gets that far.
      undecided = true;
      return true;
    }
  }

  /**
   * Old projects let an integer key hold text. That equals no number, and MaxCompute's own SQL
   * takes it for NULL.
   */
  private InternalRow toRow(PartitionSpec partition) {
    Object[] values = new Object[keys.size()];
    for (int i = 0; i < values.length; i++) {
      Column key = keys.get(i);
      if (PartitionValues.isInteger(key)
          && !WHOLE_NUMBER.matcher(partition.value(key.name())).matches()) {
        // Spark keeps the condition, and so reads the key of such a partition if it is selected,
        // which fails.
        undecided = true;
      } else {
        values[i] = PartitionRows.toValue(partition, key, referenced.fields()[i].dataType());
      }
    }
    return new GenericInternalRow(values);
  }

  /** Whether the answers given so far leave Spark nothing to check of {@code original}. */
  boolean settles(Expression original) {
    return !undecided && condition.equals(original);
  }

  @Override
  public String toString() {
    return condition.sql();
  }
}
