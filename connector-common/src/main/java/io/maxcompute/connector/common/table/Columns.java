package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks through lists of columns the way the service does: by name, ignoring case. */
public final class Columns {
  private Columns() {}

  /** The column's position, or -1. */
  public static int indexOf(List<Column> columns, String name) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  public static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  public static List<Column> concat(List<Column> first, List<Column> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** {@code (id BIGINT, v STRING)}, for messages. */
  public static String describe(List<Column> columns) {
    return columns.stream()
        .map(column -> column.name() + " " + column.type().toSql())
        .collect(Collectors.joining(", ", "(", ")"));
  }

  /** Stores what is needed to decode rows of these columns. */
  public static void write(List<Column> columns, DataOutput out) throws IOException {
    StoredForm.writeList(
        columns,
        out,
        (column, stream) -> {
          stream.writeUTF(column.name());
          StoredForm.writeBytes(column.type().toSql().getBytes(StandardCharsets.UTF_8), stream);
          stream.writeBoolean(column.nullable());
        });
  }

  public static List<Column> read(DataInput in) throws IOException {
    return StoredForm.readList(
        in,
        stream ->
            new Column(
                stream.readUTF(),
                McType.parse(new String(StoredForm.readBytes(stream), StandardCharsets.UTF_8)),
                stream.readBoolean(),
                null));
  }
}
