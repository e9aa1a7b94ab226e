package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/**
 * Answers a {@link PushedAggregate} from the sessions' record counts or SQL's count, in a time that
 * does not grow with the rows. Spark's {@code LocalScan} would not do, because EXPLAIN asks for its
 * rows and would so open the sessions.
 *
 * @param source a scan of no columns
 * @param fromTheEnds whether the first partition with rows from each end gives the answer
 */
record AggregateScan(MaxComputeScan source, PushedAggregate aggregate, boolean fromTheEnds)
    implements Scan, Batch {
  private record Answer(List<InternalRow> rows) implements InputPartition {}

  /**
   * Empty where Spark has to aggregate the rows itself: SQL gives no count for each partition, and
   * the Storage API may have to read the rows to count them.
   */
  static Optional<Scan> of(MaxComputeScan rows, PushedAggregate aggregate) {
    ScanSpec spec = rows.spec().withSchema(new StructType());
    MaxComputeScan counted = rows.with(spec.withKind(ScanKind.COUNTED));
    if (counted.countsByReading()) {
      return Optional.empty();
    }
    if (aggregate.onlyCounts()) {
      return Optional.of(new AggregateScan(counted, aggregate, false));
    }
    MaxComputeScan byPartition = rows.with(spec.withKind(ScanKind.BY_PARTITION));
    boolean fromTheEnds =
        !aggregate.bounds().isEmpty()
            && aggregate.bounds().stream()
                .allMatch(bound -> bound.isDecidedBy(byPartition.partitions()));
    return (fromTheEnds ? byPartition : counted).transport() != Transport.SQL
        ? Optional.of(new AggregateScan(byPartition, aggregate, fromTheEnds))
        : Optional.empty();
  }

  @Override
  public StructType readSchema() {
    return aggregate.schema();
  }

  @Override
  public String description() {
    return source.description() + " FromRecordCounts: " + List.of(readSchema().fieldNames());
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.UNSUPPORTED;
  }

  @Override
  public Batch toBatch() {
    source.checkBatchOptions();
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    Map<PartitionSpec, Long> counts = new LinkedHashMap<>();
    for (ReadSplit split : fromTheEnds ? source.splitsAt(aggregate.bounds()) : source.splits()) {
      counts.merge(split.partition(), ReadSplit.countRows(List.of(split)), Long::sum);
    }
    return new InputPartition[] {new Answer(aggregate.rows(counts))};
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return task -> new AnswerReader(((Answer) task).rows());
  }

  private static final class AnswerReader implements PartitionReader<InternalRow> {
    private final List<InternalRow> rows;
    private int current = -1;

    AnswerReader(List<InternalRow> rows) {
      this.rows = rows;
    }

    @Override
    public boolean next() {
      return ++current < rows.size();
    }

    @Override
    public InternalRow get() {
      return rows.get(current);
    }

    @Override
    public void close() {}
  }
}
