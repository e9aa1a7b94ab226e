package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.McType;
import java.util.regex.Pattern;
import org.apache.spark.package$;

/**
 * Spark 3.5 pads a CHAR above the table, and then fails inside its own planning of a row-level
 * statement.
 */
public final class CharPadding {
  private static final Pattern CHANGES_ROWS = Pattern.compile("(?i)\\s*(DELETE|UPDATE|MERGE)\\b");

  private CharPadding() {}

  /** For the target of the statement that Spark is analysing. */
  public static void refuseRowChanges(TableInfo table) {
    if (package$.MODULE$.SPARK_VERSION().startsWith("3.")
        && SqlText.statement().filter(text -> CHANGES_ROWS.matcher(text).lookingAt()).isPresent()
        && table.allColumns().stream().anyMatch(column -> hasChar(column.type()))) {
      throw new MaxComputeException(
          "Cannot change rows of %s on Spark 3.5, which cannot plan that for a table with a CHAR column. Use Spark 4, or run the statement in MaxCompute with MaxComputeSql.run."
              .formatted(table.id()));
    }
  }

  private static boolean hasChar(McType type) {
    return switch (type.kind()) {
      case CHAR -> true;
      case ARRAY -> hasChar(type.element());
      case MAP -> hasChar(type.key()) || hasChar(type.value());
      case STRUCT -> type.fields().stream().anyMatch(field -> hasChar(field.type()));
      default -> false;
    };
  }
}
