package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.Rows;
import java.time.Instant;
import java.util.List;

/** The rows of one partition, or of a table that has no partition columns. */
public final class Partition {
  public final List<String> values;
  public final Instant created;
  private Instant modified;
  private Rows rows = Rows.EMPTY;
  private long generation;

  Partition(List<String> values, Instant now) {
    this.values = values;
    this.created = now;
    this.modified = now;
  }

  public Rows rows() {
    return rows;
  }

  public Instant modified() {
    return modified;
  }

  /** Changes whenever rows are taken away; while it stands, rows are only appended. */
  public long generation() {
    return generation;
  }

  void write(Rows added, boolean overwrite, Instant now) {
    if (overwrite) {
      generation++;
    }
    rows = overwrite ? added : Rows.concat(List.of(rows, added));
    modified = now;
  }
}
