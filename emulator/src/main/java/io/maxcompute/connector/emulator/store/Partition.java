package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Rows;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;

/** The rows of one partition, or of a table that has no partition columns. */
public final class Partition {
  /** The bytes and rows that the API reports. */
  public record Size(long bytes, long records) {}

  public final List<String> values;
  public final Instant created;
  private Instant modified;
  private Rows rows = Rows.EMPTY;
  private long generation;
  private Size beforeLastWrite = new Size(0, 0);

  Partition(List<String> values, Instant now) {
    this.values = values;
    this.created = now;
    this.modified = now;
  }

  public Rows rows() {
    return rows;
  }

  public Size size(Behaviour.Statistics statistics) {
    return switch (statistics) {
      case CURRENT -> new Size(rows.bytes(), rows.count());
      case LAGGING -> beforeLastWrite;
      case UNKNOWN -> new Size(-1, -1);
    };
  }

  public Instant modified() {
    return modified;
  }

  /** Changes whenever rows are taken away; while it stands, rows are only appended. */
  public long generation() {
    return generation;
  }

  void write(Rows added, boolean overwrite, Instant now) {
    beforeLastWrite = size(Behaviour.Statistics.CURRENT);
    if (overwrite) {
      generation++;
    }
    rows = overwrite ? added : Rows.concat(List.of(rows, added));
    modified = now;
  }

  void reshape(UnaryOperator<Batch> change) {
    rows = rows.map(change);
  }
}
