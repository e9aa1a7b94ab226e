package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The service's limits on names and comments, checked before a statement is sent. */
public final class ColumnLimits {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_\\p{IsHan}]+");
  private static final int NAME_BYTES = 128;
  private static final int COMMENT_BYTES = 1024;

  private ColumnLimits() {}

  public static void check(List<Column> columns) {
    for (Column column : columns) {
      if (!NAME.matcher(column.name()).matches() || bytes(column.name()) > NAME_BYTES) {
        throw new MaxComputeException(
            "Cannot use '%s' as a column name: MaxCompute takes letters, digits, underscores and Chinese characters, up to %d bytes. Rename the column, or give it an alias."
                .formatted(column.name(), NAME_BYTES));
      }
      checkComment("column " + column.name(), column.comment());
    }
  }

  static void checkComment(String owner, @Nullable String comment) {
    if (comment != null && bytes(comment) > COMMENT_BYTES) {
      throw new MaxComputeException(
          "Cannot use the comment of %s: it has %d bytes, and MaxCompute takes %d. Shorten it."
              .formatted(owner, bytes(comment), COMMENT_BYTES));
    }
  }

  private static int bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8).length;
  }
}
