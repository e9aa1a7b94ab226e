package io.maxcompute.connector.common.filter;

import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * A condition on a row, with SQL's meaning. An engine translates only those of its conditions that
 * mean the same here. A literal is a Long for an integer of any type, a BigDecimal, a LocalDate, or
 * a String for text.
 */
public sealed interface Filter extends Serializable {
  Filter ALL = new And(List.of());

  /** How a column compares with a literal. */
  enum Operator {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL;

    /** The operator that gives the same result with the two sides swapped. */
    public Operator mirrored() {
      return switch (this) {
        case EQUAL, NOT_EQUAL -> this;
        case LESS -> GREATER;
        case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
        case GREATER -> LESS;
        case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
      };
    }

    /** The operator that holds for the other values, except NULL. */
    Operator negated() {
      return switch (this) {
        case EQUAL -> NOT_EQUAL;
        case NOT_EQUAL -> EQUAL;
        case LESS -> GREATER_OR_EQUAL;
        case LESS_OR_EQUAL -> GREATER;
        case GREATER -> LESS_OR_EQUAL;
        case GREATER_OR_EQUAL -> LESS;
      };
    }

    /** Whether it holds, given the result of comparing the left side with the right. */
    boolean holds(int order) {
      return switch (this) {
        case EQUAL -> order == 0;
        case NOT_EQUAL -> order != 0;
        case LESS -> order < 0;
        case LESS_OR_EQUAL -> order <= 0;
        case GREATER -> order > 0;
        case GREATER_OR_EQUAL -> order >= 0;
      };
    }
  }

  /** A column against a literal that is not NULL. */
  record Comparison(String column, Operator operator, Object literal) implements Filter {}

  /** A column among literals of one class, none of which is NULL. */
  record In(String column, Set<?> literals) implements Filter {}

  record IsNull(String column) implements Filter {}

  record Not(Filter operand) implements Filter {}

  record And(List<Filter> operands) implements Filter {}

  record Or(List<Filter> operands) implements Filter {}

  /** Stands for a condition that the engine could not translate. It may hold for any row. */
  record Opaque() implements Filter {}
}
