package io.maxcompute.connector.it.flink;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.it.driver.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.utils.PartitionPathUtils;
import org.jspecify.annotations.Nullable;

/** What the files of a table in {@link ExactFormat} hold now. Reading them here saves a job. */
final class FileTable {
  private record Line(Path file, String text) {}

  private final ResolvedCatalogTable table;
  private final List<Line> lines = new ArrayList<>();

  FileTable(ResolvedCatalogTable table) throws IOException {
    this.table = table;
    try (Stream<Path> all = Files.walk(Path.of(requireNonNull(table.getOptions().get("path"))))) {
      for (Path file : all.filter(Files::isRegularFile).sorted().toList()) {
        // A job that failed leaves its hidden folder behind.
        if (!file.toString().contains("/.staging")) {
          Files.readAllLines(file).forEach(text -> lines.add(new Line(file, text)));
        }
      }
    }
  }

  Result rows() throws IOException {
    List<Column> columns = table.getResolvedSchema().getColumns();
    int width = columns.size() - table.getPartitionKeys().size();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (Line line : lines) {
      Map<String, String> partition = partition(line);
      Iterator<@Nullable Object> data =
          FlinkRows.fields(ExactFormat.decode(line.text.getBytes(US_ASCII), width)).iterator();
      List<@Nullable Object> row = new ArrayList<>();
      for (Column column : columns) {
        String text = partition.get(column.getName());
        row.add(text == null ? data.next() : partitionValue(column, text));
      }
      rows.add(row);
    }
    return new Result(table.getResolvedSchema().getColumnNames(), rows);
  }

  /** Removes the rows of the partitions that have these values. */
  void delete(Map<String, String> values) throws IOException {
    for (Line line : lines) {
      if (isIn(line, values)) {
        Files.deleteIfExists(line.file);
      }
    }
  }

  void retain(IntPredicate positions) throws IOException {
    for (Line line : lines) {
      Files.deleteIfExists(line.file);
    }
    for (int i = 0; i < lines.size(); i++) {
      if (positions.test(i)) {
        Line line = lines.get(i);
        Files.write(
            line.file, List.of(line.text), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
    }
  }

  private static boolean isIn(Line line, Map<String, String> values) {
    return partition(line).entrySet().stream()
        .allMatch(
            key ->
                key.getValue().stripTrailing().equals(values.get(key.getKey()))
                    || !values.containsKey(key.getKey()));
  }

  private static Map<String, String> partition(Line line) {
    return PartitionPathUtils.extractPartitionSpecFromPath(
        new org.apache.flink.core.fs.Path(line.file.resolveSibling("").toUri()));
  }

  private static @Nullable Object partitionValue(Column key, String text) {
    if (text.equals("__DEFAULT_PARTITION__")) {
      return null;
    }
    return key.getDataType().getConversionClass() == String.class ? text : Long.valueOf(text);
  }
}
