package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions of a Delta table. The first is the empty table, and each commit makes the next. */
public final class History {
  /**
   * A partition as a version left it.
   *
   * @param rows null if it was dropped. Rows that only old versions have are dropped when memory
   *     runs short
   */
  private record Change(List<String> partition, @Nullable SoftReference<Rows> rows) {}

  private record Version(Instant time, List<Change> changes) {}

  private final List<Version> versions = new ArrayList<>();

  /** Versions before this one had other columns. */
  private int oldest = 1;

  History(Instant created) {
    versions.add(new Version(created.truncatedTo(ChronoUnit.MILLIS), List.of()));
  }

  public int latest() {
    return versions.size();
  }

  public Instant timeOf(int version) {
    return versions.get(version - 1).time();
  }

  public boolean hasColumnsOf(int version) {
    return version >= oldest;
  }

  /** The last version that was committed by then, or 0. */
  public int at(Instant time) {
    int version = latest();
    while (version > 0 && timeOf(version).isAfter(time)) {
      version--;
    }
    return version;
  }

  /** Makes one version of all those after {@code last}. */
  public void joinAfter(int last) {
    if (latest() > last + 1) {
      List<Version> parts = versions.subList(last, latest());
      Version joined =
          new Version(
              timeOf(latest()), parts.stream().flatMap(part -> part.changes().stream()).toList());
      parts.clear();
      versions.add(joined);
    }
  }

  void add(List<String> partition, @Nullable Rows rows, Instant now) {
    Change change = new Change(partition, rows == null ? null : new SoftReference<>(rows));
    versions.add(new Version(now.truncatedTo(ChronoUnit.MILLIS), List.of(change)));
  }

  void markColumnsChanged() {
    oldest = latest() + 1;
  }

  Map<List<String>, Rows> partitionsOf(int version) {
    Map<List<String>, SoftReference<Rows>> kept = new HashMap<>();
    for (Version each : versions.subList(0, version)) {
      each.changes()
          .forEach(change -> kept.compute(change.partition(), (key, old) -> change.rows()));
    }
    Map<List<String>, Rows> partitions = new HashMap<>();
    kept.forEach(
        (values, reference) -> {
          Rows rows = reference.get();
          if (rows == null) {
            throw ServiceError.unsupported("old versions beyond its memory; give it a larger heap");
          }
          partitions.put(values, rows);
        });
    return partitions;
  }
}
