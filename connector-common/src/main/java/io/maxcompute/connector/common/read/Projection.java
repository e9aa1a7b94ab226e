package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Spelling;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns that a scan yields, and where each comes from.
 *
 * @param output in the order that the engine asked for
 * @param download the columns of each batch. They are in table order, because an Arrow stream names
 *     no columns and servers may send them in that order whatever was asked.
 */
public record Projection(List<Column> output, List<Column> download) implements Serializable {
  public static Projection all(Relation relation) {
    return of(relation, Columns.names(relation.allColumns()));
  }

  /** Names ignore case. Refuses one that is missing, or of a type that cannot be read. */
  public static Projection of(Relation relation, List<String> names) {
    List<Column> all = relation.allColumns();
    List<Column> output = new ArrayList<>();
    for (String name : names) {
      int index = Columns.indexOf(all, name);
      if (index < 0) {
        throw new MaxComputeException(
            "Cannot read column "
                + name
                + " of "
                + relation
                + ": its columns are "
                + Columns.names(all)
                + "."
                + Spelling.hint(name, Columns.names(all)));
      }
      Column column = all.get(index);
      if (!column.type().isSupported()) {
        throw new MaxComputeException(
            "Cannot read column "
                + name
                + " of "
                + relation
                + ": type "
                + column.type().toSql()
                + " is not supported. Leave the column out, or cast it in a 'query'.");
      }
      output.add(column);
    }
    // A SELECT over several partitions must send their keys with each row.
    boolean maybeThroughSql =
        relation instanceof Relation.Table table && !table.info().kind().isDownloadable();
    List<Column> streamed = maybeThroughSql ? all : relation.columns();
    return new Projection(List.copyOf(output), streamed.stream().filter(output::contains).toList());
  }

  /**
   * The projection for this split's batches. If the split has rows of several partitions, the
   * batches hold the keys too.
   */
  public Projection over(ReadSplit split) {
    return split.partition().isEmpty() ? withKeys() : this;
  }

  /** This projection with the output's partition keys as columns of each batch. */
  public Projection withKeys() {
    return new Projection(
        output, Stream.concat(download.stream(), output.stream()).distinct().toList());
  }

  /** The output column's place in a batch, or -1 if its value is in {@link ReadSplit#partition}. */
  public int batchIndex(int outputIndex) {
    return download.indexOf(output.get(outputIndex));
  }
}
