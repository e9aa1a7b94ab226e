package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.package$;

/**
 * Spark 3.5 pads a CHAR above the table, and then fails inside its own planning of a row-level
 * statement.
 */
public final class CharPadding {
  private static final Pattern CHANGES_ROWS = Pattern.compile("(?i)\\s*(DELETE|UPDATE|MERGE)\\b");

  private static final Pattern INSERTS = Pattern.compile("(?i)\\bTHEN\\s+INSERT\\b");
  private static final Pattern ALTERS = Pattern.compile("(?i)\\bTHEN\\s+(UPDATE|DELETE)\\b");

  private CharPadding() {}

  /** For the target of the statement that Spark is analysing. */
  public static void refuseRowChanges(TableInfo table) {
    String text = SqlText.statement().orElse("");
    if (!package$.MODULE$.SPARK_VERSION().startsWith("3.")
        || !CHANGES_ROWS.matcher(text).lookingAt()) {
      return;
    }
    // A MERGE that only inserts becomes an append, which fails on a VARCHAR too.
    Set<McType.Kind> kinds =
        INSERTS.matcher(text).find() && !ALTERS.matcher(text).find()
            ? Set.of(McType.Kind.CHAR, McType.Kind.VARCHAR)
            : Set.of(McType.Kind.CHAR);
    for (Column column : table.allColumns()) {
      if (has(column.type(), kinds)) {
        throw new MaxComputeException(
            "Cannot change rows of %s on Spark 3.5, which cannot plan this statement for column %s (%s). Use Spark 4, or run it in MaxCompute with MaxComputeSql.run."
                .formatted(table.id(), column.name(), column.type()));
      }
    }
  }

  private static boolean has(McType type, Set<McType.Kind> kinds) {
    return switch (type.kind()) {
      case ARRAY -> has(type.element(), kinds);
      case MAP -> has(type.key(), kinds) || has(type.value(), kinds);
      case STRUCT -> type.fields().stream().anyMatch(field -> has(field.type(), kinds));
      default -> kinds.contains(type.kind());
    };
  }
}
