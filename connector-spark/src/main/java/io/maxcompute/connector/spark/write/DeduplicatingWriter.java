package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.StoredValues;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateOrdering;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.UnsafeExternalRowSorter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparators;
import org.jspecify.annotations.Nullable;

/**
 * Passes on one row for each key of a Delta table, since a shuffle leaves no last row that could
 * win.
 *
 * <p>Spark's sorter, which spills to disk, brings a key's rows together. A sort in the plan could
 * not: it would part 'a' from 'a ' in a CHAR key, and it does not know a generated partition.
 */
final class DeduplicatingWriter implements DataWriter<InternalRow> {
  private final WriteJob job;
  private final DataWriter<InternalRow> sink;
  private final RowKeys keys;
  private final Predicate<InternalRow> deletes;
  private final Comparator<InternalRow> bySequence;
  private final UnsafeProjection toUnsafe;
  private final UnsafeExternalRowSorter sorter;

  DeduplicatingWriter(WriteJob job, DataWriter<InternalRow> sink) {
    this.job = job;
    this.sink = sink;
    keys = new RowKeys(job);
    deletes = job.deletes();
    bySequence = sequenceOrder(job);
    toUnsafe = UnsafeProjection.create(job.schema());
    try {
      // The hash alone decides the order, so a radix sort will do.
      sorter =
          UnsafeExternalRowSorter.create(
              job.schema(),
              GenerateOrdering.create(new StructType()),
              PrefixComparators.LONG,
              new KeyHash(keys),
              SparkEnv.get().memoryManager().pageSizeBytes(),
              true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** NULL is the least value. Without a sequence column all rows tie. */
  private static Comparator<InternalRow> sequenceOrder(WriteJob job) {
    int position = job.position(Options.SEQUENCE_COLUMN);
    if (position < 0) {
      return (unusedLeft, unusedRight) -> 0;
    }
    DataType type = job.schema().fields()[position].dataType();
    Comparator<Object> values = TypeUtils.getInterpretedOrdering(type);
    return Comparator.comparing(
        row -> row.isNullAt(position) ? null : row.get(position, type),
        Comparator.nullsFirst(values));
  }

  @Override
  public void write(InternalRow row) throws IOException {
    sorter.insertRow(toUnsafe.apply(row));
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    Map<List<@Nullable Object>, Leader> sameHash = new HashMap<>();
    long hash = 0;
    for (Iterator<InternalRow> rows = ScalaCollections.toJava(sorter.sort()); rows.hasNext(); ) {
      InternalRow row = rows.next().copy();
      List<@Nullable Object> key = keys.of(row);
      if (RowKeys.hash(key) != hash) {
        pass(sameHash);
        hash = RowKeys.hash(key);
      }
      sameHash.merge(key, new Leader(row, false), this::better);
    }
    pass(sameHash);
    return sink.commit();
  }

  private Leader better(Leader sofar, Leader next) {
    int order = bySequence.compare(next.row(), sofar.row());
    if (order > 0) {
      return next;
    }
    return order < 0 || sofar.tied() || areAlike(sofar.row(), next.row())
        ? sofar
        : new Leader(sofar.row(), true);
  }

  private boolean areAlike(InternalRow left, InternalRow right) {
    if (deletes.test(left) || deletes.test(right)) {
      return deletes.test(left) && deletes.test(right);
    }
    List<Column> columns = job.table().columns();
    return left.equals(right)
        || StoredValues.fields(left, job.schema(), columns)
            .equals(StoredValues.fields(right, job.schema(), columns));
  }

  private void pass(Map<List<@Nullable Object>, Leader> leaders) throws IOException {
    for (Map.Entry<List<@Nullable Object>, Leader> leader : leaders.entrySet()) {
      // First, so that a key which the table cannot hold is reported as that.
      sink.write(leader.getValue().row());
      if (leader.getValue().tied()) {
        throw ambiguous(keys.describe(leader.getKey()));
      }
    }
    leaders.clear();
  }

  private MaxComputeException ambiguous(String key) {
    String rest =
        job.settings()
            .find(Options.SEQUENCE_COLUMN)
            .map(" and share its greatest %s. Make that column unique within a key"::formatted)
            .orElse(
                ", and Spark keeps no order among them. Name the column whose greatest value wins in 'sink.sequence-column'");
    return new MaxComputeException(
        "Cannot write to %s: rows with the key %s differ%s, or keep one row for each key."
            .formatted(job.table().id(), key, rest));
  }

  @Override
  public void abort() throws IOException {
    sink.abort();
  }

  @Override
  public void close() throws IOException {
    try (sink) {
      sorter.cleanupResources();
    }
  }

  /**
   * @param tied whether another row, which differs, has the same sequence value
   */
  private record Leader(InternalRow row, boolean tied) {}

  private static final class KeyHash extends UnsafeExternalRowSorter.PrefixComputer {
    private final RowKeys keys;
    private final Prefix prefix = new Prefix();

    KeyHash(RowKeys keys) {
      this.keys = keys;
    }

    @Override
    public Prefix computePrefix(InternalRow row) {
      prefix.value = RowKeys.hash(keys.of(row));
      return prefix;
    }
  }
}
