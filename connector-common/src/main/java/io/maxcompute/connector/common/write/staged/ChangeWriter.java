package io.maxcompute.connector.common.write.staged;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.BlockTaskWriter;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stages one task's inserts, updates and deletes, each as one row with its old and its new key. */
final class ChangeWriter implements TaskWriter {
  private static final byte[] INSERT = {'I'};
  private static final byte[] UPDATE = {'U'};
  private static final byte[] DELETE = {'D'};

  private final WriteSpec spec;
  private final TaskWriter rows;
  private final int newPartitionAt;
  private final int oldPartitionAt;
  private final int kindAt;
  private final int[] requiredOfInsert;
  private final int[] requiredOfUpdate;
  private final Map<List<? extends @Nullable String>, byte[][]> texts = new HashMap<>();
  private final Set<PartitionSpec> partitions = new LinkedHashSet<>();
  private final @Nullable GeneratedKey generated;

  // Of the unfinished row.
  private @Nullable BatchBuilder row;
  private byte[] kind = INSERT;
  private int[] required = {};
  private List<? extends @Nullable String> from = List.of();
  private List<? extends @Nullable String> to = List.of();

  /** {@code rows} writes to the staging table. */
  ChangeWriter(WriteSpec spec, RowChange change, TaskWriter rows) {
    this.spec = spec;
    this.rows = rows;
    newPartitionAt = spec.table().columns().size();
    kindAt = change.stagedColumns().size() - 1;
    oldPartitionAt = kindAt - spec.table().partitionColumns().size();
    requiredOfInsert = required(change, spec.table().columns());
    requiredOfUpdate = required(change, change.updated());
    generated =
        TimePartitioning.of(spec.table()).map(time -> new GeneratedKey(change, time)).orElse(null);
  }

  private static int[] required(RowChange change, List<Column> written) {
    return change.positionsOf(
        written.stream()
            .filter(column -> !column.nullable() || change.key().contains(column))
            .toList());
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return begin(INSERT, dynamicValues, dynamicValues, requiredOfInsert);
  }

  @Override
  public BatchBuilder beginUpdate(
      List<? extends @Nullable String> oldValues, List<? extends @Nullable String> newValues) {
    return begin(UPDATE, oldValues, newValues, requiredOfUpdate);
  }

  @Override
  public BatchBuilder beginDelete(List<? extends @Nullable String> oldValues) {
    return begin(DELETE, oldValues, oldValues, new int[0]);
  }

  private BatchBuilder begin(
      byte[] kind,
      List<? extends @Nullable String> oldValues,
      List<? extends @Nullable String> newValues,
      int[] notNull) {
    this.kind = kind;
    from = oldValues;
    to = newValues;
    required = notNull;
    row = rows.beginRow(List.of());
    return row;
  }

  private void writePartition(
      BatchBuilder builder, int at, List<? extends @Nullable String> values) {
    byte[][] keys = textsOf(values);
    for (int i = 0; i < keys.length; i++) {
      builder.column(at + i).writeBytes(keys[i]);
    }
  }

  private byte[][] textsOf(List<? extends @Nullable String> dynamicValues) {
    byte[][] values = texts.get(dynamicValues);
    if (values == null) {
      PartitionSpec partition = spec.partitionOf(dynamicValues);
      partitions.add(partition);
      BlockTaskWriter.checkPartitionCount(spec, partitions.size());
      values =
          partition.values().values().stream()
              .map(value -> value.getBytes(UTF_8))
              .toArray(byte[][]::new);
      texts.put(new ArrayList<>(dynamicValues), values);
    }
    return values;
  }

  @Override
  public void endRow() {
    BatchBuilder builder = Objects.requireNonNull(row);
    for (int column : required) {
      if (!builder.hasValue(column)) {
        throw builder.column(column).badValue("NULL", "the column is NOT NULL");
      }
    }
    if (generated != null && kind == INSERT) {
      to = List.of(generated.ofInsert(builder, to.get(0)));
      from = to;
    } else if (generated != null && kind == UPDATE) {
      to = List.of(generated.ofUpdate(builder, Objects.requireNonNull(from.get(0)), to.get(0)));
    }
    writePartition(builder, oldPartitionAt, from);
    writePartition(builder, newPartitionAt, to);
    builder.column(kindAt).writeBytes(kind);
    rows.endRow();
  }

  @Override
  public TaskResult finish() {
    TaskResult sent = rows.finish();
    return new TaskResult(
        sent.task(),
        sent.uploads(),
        List.of(),
        List.copyOf(partitions),
        sent.inline(),
        sent.tooLate());
  }

  @Override
  public void close() {
    rows.close();
  }
}
