package io.maxcompute.connector.common.config;

import java.util.EnumSet;
import java.util.Set;

/** A kind of read or write. Each option declares those that it applies to. */
public enum Operation {
  BATCH_READ("a batch read"),
  STREAM_READ("a streaming read"),
  LOOKUP("a lookup"),
  /** An append or an overwrite, on a table without a primary key. */
  BATCH_WRITE("a batch write to a table without a primary key"),
  BATCH_UPSERT("a batch upsert into a Delta table"),
  BATCH_DELTA_OVERWRITE("a batch overwrite of a Delta table"),
  ROW_CHANGE("an UPDATE, a DELETE or a MERGE"),
  STREAM_APPEND("a streaming append"),
  STREAM_UPSERT("a streaming upsert into a Delta table"),
  STREAM_OVERWRITE("a streaming overwrite of a table without a primary key"),
  STREAM_DELTA_OVERWRITE("a streaming overwrite of a Delta table");

  static final Set<Operation> READS = Set.of(BATCH_READ, STREAM_READ, LOOKUP);
  static final Set<Operation> WRITES = Set.copyOf(EnumSet.complementOf(EnumSet.copyOf(READS)));

  private final String description;

  Operation(String description) {
    this.description = description;
  }

  @Override
  public String toString() {
    return description;
  }
}
