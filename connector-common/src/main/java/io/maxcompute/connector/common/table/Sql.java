package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Puts users' text into MaxCompute SQL so that it stays text. */
public final class Sql {
  private Sql() {}

  public static String name(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  public static String names(List<Column> columns) {
    return columns.stream().map(column -> name(column.name())).collect(Collectors.joining(", "));
  }

  public static String literal(String text) {
    StringBuilder literal = new StringBuilder("'");
    for (char c : text.toCharArray()) {
      if (c == '\'' || c == '\\') {
        literal.append('\\').append(c);
      } else if (c < ' ') {
        // XML, which carries the statement, cannot hold most control characters.
        literal.append(String.format(Locale.ROOT, "\\%03o", (int) c));
      } else {
        literal.append(c);
      }
    }
    return literal.append('\'').toString();
  }

  /** A partition value as an expression of its column's type. */
  public static String partitionValue(Column key, String value) {
    return switch (key.type().kind()) {
      case STRING -> literal(value);
      default -> "CAST(" + literal(value) + " AS " + key.type().toSql() + ")";
    };
  }
}
