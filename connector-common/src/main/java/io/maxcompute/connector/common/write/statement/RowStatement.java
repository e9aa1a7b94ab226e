package io.maxcompute.connector.common.write.statement;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.TableInfo;

/** The statements that change rows, and the tables on which each works. */
public enum RowStatement {
  UPDATE,
  DELETE,
  MERGE;

  /** Refuses a table on which no statement of this kind can work. */
  public void check(TableInfo table) {
    TableInfo.Kind kind = table.kind();
    boolean possible =
        switch (this) {
          case DELETE -> !kind.isView() && kind != TableInfo.Kind.EXTERNAL;
          case UPDATE -> kind == TableInfo.Kind.DELTA || kind == TableInfo.Kind.TRANSACTIONAL;
          case MERGE -> kind == TableInfo.Kind.DELTA;
        };
    if (!possible) {
      throw refusal(table);
    }
  }

  /** For a statement that the engine would have to carry out row by row, which takes a key. */
  public MaxComputeException refusal(TableInfo table) {
    String reason =
        switch (table.kind()) {
          case VIEW, MATERIALIZED_VIEW, EXTERNAL ->
              "it is a view or an external table. Change the table or the files behind it.";
          case TRANSACTIONAL ->
              "it has no primary key, so only MaxCompute can change its rows, and this statement is not known to mean the same there."
                  + " Run it in MaxCompute's own SQL, or use a table with a primary key.";
          default ->
              "it is not transactional, so only whole partitions can be deleted, by a condition on their keys alone."
                  + " Use INSERT OVERWRITE with the rows that should remain, or a table with a primary key.";
        };
    return new MaxComputeException(
        "Cannot run this %s on %s: %s".formatted(this, table.id(), reason));
  }
}
