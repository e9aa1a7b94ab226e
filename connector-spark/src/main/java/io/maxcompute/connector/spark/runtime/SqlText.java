package io.maxcompute.connector.spark.runtime;

import java.util.Optional;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.Origin;
import org.apache.spark.sql.internal.VariableSubstitution;

/** The SQL behind the plan node that Spark is working on, which it keeps for its error messages. */
final class SqlText {
  /**
   * Where a PositionMapper has the text. Spark has that class only from 4.1, so we cannot name it.
   */
  private static final int SUBSTITUTED_TEXT = 1;

  private SqlText() {}

  /** The whole statement. Empty when the node comes from the DataFrame API. */
  static Optional<String> statement() {
    Origin origin = CurrentOrigin.get();
    if (origin.sqlText().isEmpty()) {
      return Optional.empty();
    }
    // Positions count in the text with its variables replaced and, from 4.1 on, its parameters too.
    for (int i = 0; i < origin.productArity(); i++) {
      if (origin.productElement(i) instanceof scala.Some<?> field
          && field.get() instanceof scala.Product mapper
          && mapper.productPrefix().equals("PositionMapper")) {
        return Optional.of((String) mapper.productElement(SUBSTITUTED_TEXT));
      }
    }
    return Optional.of(new VariableSubstitution().substitute(origin.sqlText().get()));
  }

  /** The part of the statement that the node was parsed from. */
  static Optional<String> fragment() {
    return part(true);
  }

  /** The statement without that part. */
  static Optional<String> rest() {
    return part(false);
  }

  private static Optional<String> part(boolean inside) {
    Origin origin = CurrentOrigin.get();
    if (origin.startIndex().isEmpty() || origin.stopIndex().isEmpty()) {
      return Optional.empty();
    }
    int first = (Integer) origin.startIndex().get();
    int last = (Integer) origin.stopIndex().get();
    return statement()
        .filter(text -> first <= last && last < text.codePointCount(0, text.length()))
        .map(
            text -> {
              int start = text.offsetByCodePoints(0, first);
              int end = text.offsetByCodePoints(0, last + 1);
              return inside
                  ? text.substring(start, end)
                  : text.substring(0, start) + " " + text.substring(end);
            });
  }
}
