package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.Emulator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** A table's rows by partition, in any order. A partition without rows counts as absent. */
final class Contents {
  record Entry(long id, String value) {
    @Override
    public String toString() {
      return id
          + " "
          + (value.length() < 80 ? value : value.substring(0, 40) + "#" + value.hashCode());
    }
  }

  private static final List<String> PARTITION_KEYS = List.of("ds", "region");

  private final Map<String, List<Entry>> partitions = new TreeMap<>();

  /** Takes one snapshot, since a commit whose outcome is unknown may land at any moment. */
  static Contents read(Emulator emulator, String table) {
    Contents contents = new Contents();
    for (List<?> row : emulator.rows(table)) {
      StringJoiner partition = new StringJoiner(",");
      for (int i = 2; i < row.size(); i++) {
        partition.add(PARTITION_KEYS.get(i - 2) + "=" + row.get(i));
      }
      contents.add(partition.toString(), row);
    }
    return contents;
  }

  /** Takes the id and the value from the start of the row. */
  void add(String partition, List<?> row) {
    add(
        partition,
        new Entry(Long.parseLong(String.valueOf(row.get(0))), String.valueOf(row.get(1))));
  }

  void add(String partition, Entry entry) {
    partitions.computeIfAbsent(partition, absent -> new ArrayList<>()).add(entry);
  }

  void addAll(Contents other) {
    other.partitions.forEach((name, entries) -> entries.forEach(entry -> add(name, entry)));
  }

  void remove(String partition, long id) {
    partitions.computeIfPresent(
        partition,
        (name, entries) ->
            entries.removeIf(entry -> entry.id == id) && entries.isEmpty() ? null : entries);
  }

  void removePartitions(Predicate<String> which) {
    partitions.keySet().removeIf(which);
  }

  Set<String> partitions() {
    return partitions.keySet();
  }

  List<Entry> in(String partition) {
    return partitions.getOrDefault(partition, List.of());
  }

  void insertInto(Emulator emulator, String table) {
    partitions.forEach(
        (name, entries) ->
            emulator.insert(
                table, name, entries.stream().map(e -> List.of(e.id, e.value)).toList()));
  }

  boolean sameIn(String partition, Contents other) {
    return sorted(in(partition)).equals(sorted(other.in(partition)));
  }

  Set<String> partitionsOfEither(Contents other) {
    Set<String> all = new TreeSet<>(partitions());
    all.addAll(other.partitions());
    return all;
  }

  boolean sameAs(Contents other) {
    return partitionsOfEither(other).stream().allMatch(partition -> sameIn(partition, other));
  }

  void require(Contents expected, String claim) {
    partitionsOfEither(expected).forEach(partition -> require(partition, expected, claim));
  }

  void require(String partition, Contents expected, String claim) {
    if (!sameIn(partition, expected)) {
      throw new AssertionError(
          "In [%s], %s are missing and %s are extra, though %s"
              .formatted(
                  partition, expected.beyond(this, partition), beyond(expected, partition), claim));
    }
  }

  private String beyond(Contents other, String partition) {
    List<Entry> rest = new ArrayList<>(in(partition));
    other.in(partition).forEach(rest::remove);
    return rest.size() + " rows " + rest.stream().limit(3).toList();
  }

  private static List<Entry> sorted(Collection<Entry> entries) {
    return entries.stream()
        .sorted(Comparator.comparing(Entry::id).thenComparing(Entry::value))
        .toList();
  }
}
