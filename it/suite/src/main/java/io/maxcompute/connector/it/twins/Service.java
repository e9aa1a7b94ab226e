package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.it.driver.Result;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What MaxCompute stores, read and written by the emulator's own methods. */
final class Service implements AutoCloseable {
  private final Emulator emulator = Emulator.start();

  Service() {
    emulator.limits().noRateLimits();
    emulator.behaviour().schemaEvolution(true);
    // With one row in a block, a wrong filter shows even in a tiny table.
    emulator.behaviour().storage().blockRows(1).blocksPerSplit(8);
  }

  String endpoint() {
    return emulator.endpoint();
  }

  /** An overwrite would otherwise wait for the second of the last write to pass. */
  void letTimePass() {
    emulator.clock().advance(Duration.ofSeconds(2));
  }

  /**
   * Flink reports a job's failure before it closes the job, which is when the staging table goes.
   */
  void awaitCleanUp() {
    long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
    while (emulator.tables().stream().anyMatch(name -> name.startsWith("tmp_"))
        && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  void sql(String statement) {
    emulator.sql(statement);
  }

  /** Says how the stored tables differ from these, if they do. */
  Optional<String> difference(Map<String, Result> expected) {
    if (!new TreeSet<>(emulator.tables()).equals(expected.keySet())) {
      return Optional.of(
          "MaxCompute has the tables %s, not %s".formatted(emulator.tables(), expected.keySet()));
    }
    return expected.entrySet().stream()
        .flatMap(
            table ->
                Rows.difference(rows(table.getKey(), table.getValue()), table.getValue())
                    .map(text -> "in " + table.getKey() + ", " + text)
                    .stream())
        .findFirst();
  }

  /** The stored rows, with their columns in the order of the model if it has the same ones. */
  Result rows(String table, Result model) {
    Result stored = new Result(columns(table), emulator.rows(table));
    boolean same = new TreeSet<>(Rows.names(stored)).equals(new TreeSet<>(Rows.names(model)));
    return same ? Rows.select(stored, model.columns()) : stored;
  }

  /**
   * Adds rows as another client would.
   *
   * @param zeros whether a partition's number of one digit gets a leading zero
   * @param keyed whether a number must keep the spelling that it has, or a key would have two rows
   */
  void load(String table, Result rows, int partitionKeys, boolean zeros, boolean keyed) {
    List<String> columns = columns(table);
    int data = columns.size() - partitionKeys;
    for (List<@Nullable Object> row : Rows.select(rows, columns).rows()) {
      List<String> pairs = new ArrayList<>();
      for (int i = data; i < columns.size(); i++) {
        String value = String.valueOf(row.get(i)).stripTrailing();
        boolean padded = zeros && row.get(i) instanceof Number && value.length() == 1;
        pairs.add(columns.get(i) + "=" + (padded ? "0" : "") + value);
      }
      if (keyed && !pairs.isEmpty()) {
        pairs = existingSpelling(table, pairs, row.subList(data, row.size()));
      }
      emulator.insert(table, String.join(",", pairs), List.of(row.subList(0, data)));
    }
  }

  private List<String> existingSpelling(
      String table, List<String> pairs, List<@Nullable Object> values) {
    for (String partition : emulator.partitions(table)) {
      List<String> existing = List.of(partition.split(","));
      if (IntStream.range(0, values.size())
          .allMatch(i -> Rows.isValue(values.get(i), existing.get(i).split("=", 2)[1]))) {
        return existing;
      }
    }
    return pairs;
  }

  private List<String> columns(String table) {
    return emulator.columns(table).stream().map(column -> column.split(" ", 2)[0]).toList();
  }

  @Override
  public void close() {
    emulator.close();
  }
}
