package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Partition values as Flink sees them, in rows and while it prunes. */
public final class KeyValues {
  /** After a key's name, the entry that holds its stored text. No column can have such a name. */
  private static final String STORED = " as stored";

  private KeyValues() {}

  /**
   * A CHAR is padded like any other. Text in an integer key is null, as in MaxCompute's SQL, so a
   * condition on that key leaves its partition out.
   */
  public static @Nullable String of(Column key, PartitionSpec partition) {
    String stored = partition.value(key.name());
    if (!PartitionValues.isInteger(key)) {
      return padded(key.type(), stored);
    }
    try {
      return Long.toString(PartitionValues.integer(key, stored));
    } catch (MaxComputeException notANumber) {
      return null;
    }
  }

  /** The planner evaluates its filters on these entries, and hands back the maps that pass. */
  public static Map<String, @Nullable String> toPlanner(
      List<Column> keys, PartitionSpec partition, UnaryOperator<String> declaredName) {
    Map<String, @Nullable String> entries = new LinkedHashMap<>();
    for (Column key : keys) {
      String value = of(key, partition);
      String stored = partition.value(key.name());
      entries.put(declaredName.apply(key.name()), value);
      if (!stored.equals(value)) {
        entries.put(key.name() + STORED, stored);
      }
    }
    return entries;
  }

  public static PartitionSpec fromPlanner(List<Column> keys, Map<String, String> entries) {
    Map<String, String> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.putAll(entries);
    PartitionSpec partition = PartitionSpec.NONE;
    for (Column key : keys) {
      String value = anyCase.getOrDefault(key.name() + STORED, anyCase.get(key.name()));
      partition = partition.with(key.name(), Objects.requireNonNull(value));
    }
    return partition;
  }

  /** A value of a CHAR type with its padding; any other as it is. */
  public static String padded(McType type, String value) {
    return type.kind() == McType.Kind.CHAR
        ? value + " ".repeat(Math.max(0, type.length() - value.codePointCount(0, value.length())))
        : value;
  }
}
