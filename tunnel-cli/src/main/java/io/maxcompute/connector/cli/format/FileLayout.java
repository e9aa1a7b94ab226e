package io.maxcompute.connector.cli.format;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the records of one file become rows. {@link LayoutDetector} finds it. */
public final class FileLayout {
  final Dialect dialect;

  /**
   * Each field's index among the columns and the keys, or a negative constant of {@link Header}.
   */
  final int[] columns;

  /** By column, the values that the file's folders give. Null stands for NULL. */
  final Map<Integer, @Nullable String> folderValues;

  final @Nullable RecurringHeader header;
  final Padding padding;
  final @Nullable LocalNumbers numbers;

  /** Whether Spark wrote the file, and its start does not show if {@link SparkEscapes} apply. */
  final boolean escapeUnknown;

  FileLayout(
      Dialect dialect,
      int[] columns,
      Map<Integer, @Nullable String> folderValues,
      @Nullable RecurringHeader header,
      Padding padding,
      @Nullable LocalNumbers numbers,
      boolean escapeUnknown) {
    this.dialect = dialect;
    this.columns = columns;
    this.folderValues = folderValues;
    this.header = header;
    this.padding = padding;
    this.numbers = numbers;
    this.escapeUnknown = escapeUnknown;
  }

  public Dialect dialect() {
    return dialect;
  }
}
