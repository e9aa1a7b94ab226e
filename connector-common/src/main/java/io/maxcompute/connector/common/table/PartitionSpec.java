package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Values, as text, for some or all partition keys. Keys are in lower case and keep their order. */
public final class PartitionSpec implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String DONE_SUFFIX = ".done";

  /** No keys: an unpartitioned table, or a selection of every partition. */
  public static final PartitionSpec NONE = new PartitionSpec(new LinkedHashMap<>());

  private final LinkedHashMap<String, String> values;

  private PartitionSpec(LinkedHashMap<String, String> values) {
    this.values = values;
  }

  public static PartitionSpec of(Map<String, String> values) {
    LinkedHashMap<String, String> copy = new LinkedHashMap<>();
    values.forEach((key, value) -> copy.put(key.toLowerCase(Locale.ROOT), value));
    return new PartitionSpec(copy);
  }

  /** Parses {@code a=1,b='x'} or {@code a=1/b=x}. No partition value can hold a separator. */
  public static PartitionSpec parse(String text) {
    PartitionSpec spec = NONE;
    for (String pair : text.split("[,/]", -1)) {
      String[] sides = pair.split("=", -1);
      String key = unquote(sides[0]);
      if (sides.length != 2
          || key.isEmpty()
          || unquote(sides[1]).isEmpty()
          || spec.get(key) != null) {
        throw new MaxComputeException(
            "Cannot use '"
                + text
                + "' as a partition: write key=value once for each key, as in ds=20260101,region=cn");
      }
      spec = spec.with(key, unquote(sides[1]));
    }
    return spec;
  }

  public Map<String, String> values() {
    return Collections.unmodifiableMap(values);
  }

  public @Nullable String get(String key) {
    return values.get(key.toLowerCase(Locale.ROOT));
  }

  /** The value of a key that this spec is known to have. */
  public String value(String key) {
    String value = get(key);
    if (value == null) {
      throw new MaxComputeException("Partition '" + this + "' has no value for key " + key);
    }
    return value;
  }

  public int size() {
    return values.size();
  }

  public boolean isEmpty() {
    return values.isEmpty();
  }

  public PartitionSpec with(String key, String value) {
    LinkedHashMap<String, String> copy = new LinkedHashMap<>(values);
    copy.put(key.toLowerCase(Locale.ROOT), value);
    return new PartitionSpec(copy);
  }

  /** The empty partition whose presence says that this one is complete. */
  public PartitionSpec doneMarker() {
    String lastKey = lastKey();
    return with(lastKey, value(lastKey) + DONE_SUFFIX);
  }

  /** Whether it is named like a done marker. It is one only if it also has no rows. */
  public boolean hasMarkerName() {
    return !isEmpty() && value(lastKey()).endsWith(DONE_SUFFIX);
  }

  /** {@code `a`='1', `b`='x'}. */
  public String toSql() {
    return join(", ", (key, value) -> Sql.name(key) + "=" + Sql.literal(value));
  }

  /** {@code a='1',b='x'}, as the metadata API takes it. */
  public String toQuoted() {
    return join(",", (key, value) -> key + "='" + value + "'");
  }

  /** {@code a=1/b=x}, as the Storage API takes it. */
  public String toPath() {
    return join("/", (key, value) -> key + "=" + value);
  }

  public void write(DataOutput out) throws IOException {
    out.writeByte(values.size());
    for (Map.Entry<String, String> entry : values.entrySet()) {
      out.writeUTF(entry.getKey());
      out.writeUTF(entry.getValue());
    }
  }

  public static PartitionSpec read(DataInput in) throws IOException {
    LinkedHashMap<String, String> values = new LinkedHashMap<>();
    for (int left = in.readUnsignedByte(); left > 0; left--) {
      values.put(in.readUTF(), in.readUTF());
    }
    return new PartitionSpec(values);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof PartitionSpec that && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /** {@code a=1,b=x}, as Tunnel takes it. */
  @Override
  public String toString() {
    return join(",", (key, value) -> key + "=" + value);
  }

  private String lastKey() {
    return values.keySet().stream().reduce((earlier, later) -> later).orElseThrow();
  }

  private String join(String separator, BiFunction<String, String, String> pair) {
    return values.entrySet().stream()
        .map(entry -> pair.apply(entry.getKey(), entry.getValue()))
        .collect(Collectors.joining(separator));
  }

  private static String unquote(String text) {
    return text.strip().replaceAll("^(['\"`])(.*)\\1$", "$2");
  }
}
