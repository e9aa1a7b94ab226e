package io.maxcompute.connector.common.filter;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Evaluates a filter on partition values.
 *
 * @param keys the table's partition columns
 * @param textIsNull whether the engine takes text in an integer key for NULL, as Flink does
 */
public record PartitionPruner(Filter filter, List<Column> keys, boolean textIsNull)
    implements Serializable {
  public PartitionPruner(Filter filter, List<Column> keys) {
    this(filter, keys, false);
  }

  /** Which rows of a partition meet a condition. The order makes AND a minimum and OR a maximum. */
  public enum Match {
    NONE,
    UNDECIDED,
    ALL;

    static Match of(boolean holds) {
      return holds ? ALL : NONE;
    }

    Match negated() {
      return this == UNDECIDED ? this : of(this == NONE);
    }
  }

  /** False only if no row of the partition can meet the filter. */
  public boolean mayMatch(PartitionSpec partition) {
    return match(partition) != Match.NONE;
  }

  /** The engine may drop its own check only if no partition that it reads is undecided. */
  public Match match(PartitionSpec partition) {
    return match(filter, false, partition);
  }

  /** The values that every matching partition has. They narrow a listing. */
  public PartitionSpec equalities() {
    return equalities(filter, PartitionSpec.NONE);
  }

  private PartitionSpec equalities(Filter condition, PartitionSpec found) {
    PartitionSpec all = found;
    if (condition instanceof Filter.And and) {
      for (Filter operand : and.operands()) {
        all = equalities(operand, all);
      }
    } else if (condition instanceof Filter.Comparison comparison
        && comparison.operator() == Filter.Operator.EQUAL
        && key(comparison.column()).filter(key -> fits(key, comparison.literal())).isPresent()) {
      all = all.with(comparison.column(), comparison.literal().toString());
    }
    return all;
  }

  /**
   * A negation moves down to the comparisons, because NULL meets neither a comparison nor its
   * negation.
   */
  private Match match(Filter condition, boolean negated, PartitionSpec partition) {
    if (condition instanceof Filter.And and) {
      return combine(
          !negated, and.operands().stream().map(each -> match(each, negated, partition)));
    } else if (condition instanceof Filter.Or or) {
      return combine(negated, or.operands().stream().map(each -> match(each, negated, partition)));
    } else if (condition instanceof Filter.Not not) {
      return match(not.operand(), !negated, partition);
    } else if (condition instanceof Filter.Comparison comparison) {
      if (isNull(comparison.column(), partition)) {
        return Match.NONE;
      }
      Match match =
          compare(comparison.column(), comparison.operator(), comparison.literal(), partition);
      return negated ? match.negated() : match;
    } else if (condition instanceof Filter.In in) {
      if (isNull(in.column(), partition) && !in.literals().isEmpty()) {
        return Match.NONE;
      }
      Match match = isIn(in, partition);
      return negated ? match.negated() : match;
    } else if (condition instanceof Filter.IsNull isNull && key(isNull.column()).isPresent()) {
      return Match.of(isNull(isNull.column(), partition) != negated);
    }
    return Match.UNDECIDED;
  }

  private Match isIn(Filter.In in, PartitionSpec partition) {
    Column key = key(in.column()).orElse(null);
    // A join can send many thousands of values, so they are looked up where that is exact.
    if (key != null
        && key.type().kind() != McType.Kind.CHAR
        && !in.literals().isEmpty()
        && fits(key, in.literals().iterator().next())) {
      String value = partition.value(in.column());
      if (PartitionValues.isOfType(key, value)) {
        return Match.of(
            in.literals()
                .contains(
                    PartitionValues.isInteger(key)
                        ? (Object) PartitionValues.integer(key, value)
                        : value));
      }
    }
    return in.literals().stream()
        .map(literal -> compare(in.column(), Filter.Operator.EQUAL, literal, partition))
        .max(Comparator.naturalOrder())
        .orElse(Match.NONE);
  }

  private static Match combine(boolean needsAll, Stream<Match> operands) {
    return needsAll
        ? operands.min(Comparator.naturalOrder()).orElse(Match.ALL)
        : operands.max(Comparator.naturalOrder()).orElse(Match.NONE);
  }

  private boolean isNull(String column, PartitionSpec partition) {
    return textIsNull
        && key(column).filter(PartitionValues::isInteger).isPresent()
        && PartitionValues.number(partition.value(column)) == null;
  }

  private Match compare(
      String column, Filter.Operator operator, Object literal, PartitionSpec partition) {
    Column key = key(column).filter(each -> fits(each, literal)).orElse(null);
    if (key == null) {
      return Match.UNDECIDED;
    }
    String value = partition.value(column);
    boolean isEquality = operator == Filter.Operator.EQUAL || operator == Filter.Operator.NOT_EQUAL;
    if (literal instanceof Long number) {
      BigInteger stored = PartitionValues.number(value);
      if (stored != null) {
        return Match.of(operator.holds(stored.compareTo(BigInteger.valueOf(number))));
      }
    } else if (key.type().kind() != McType.Kind.CHAR) {
      return Match.of(
          operator.holds(Arrays.compareUnsigned(utf8(value), utf8(literal.toString()))));
    }
    // Text in an integer key has no order, and engines pad a CHAR in different ways. So the only
    // certain result is that two values differ.
    return isEquality && !PartitionValues.same(key, value, literal.toString())
        ? Match.of(operator == Filter.Operator.NOT_EQUAL)
        : Match.UNDECIDED;
  }

  private Optional<Column> key(String column) {
    int index = Columns.indexOf(keys, column);
    return index < 0 ? Optional.empty() : Optional.of(keys.get(index));
  }

  private static boolean fits(Column key, Object literal) {
    return PartitionValues.isInteger(key) ? literal instanceof Long : literal instanceof String;
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
