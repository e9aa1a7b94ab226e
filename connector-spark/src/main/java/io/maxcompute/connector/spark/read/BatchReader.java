package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.OpeningSplits;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.spark.runtime.Tasks;
import io.maxcompute.connector.spark.runtime.TransferMetrics;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Reads a task's splits into two batches in turn: one is decoded while Spark works on the other.
 */
final class BatchReader implements PartitionReader<ColumnarBatch> {
  private final MaxCompute service;
  private final boolean downloads;
  private final ExecutorService decoder =
      Executors.newSingleThreadExecutor(task -> Threads.daemon("decode", task));
  private ColumnarBuffer current;
  private ColumnarBuffer spare;
  private @Nullable Future<Boolean> spareFilled;
  private long rows;
  private volatile boolean closed;

  // Used by whichever thread is filling a batch.
  private final OpeningSplits splits;
  private final ScanReader reader;
  private PartitionSpec partition = PartitionSpec.NONE;

  BatchReader(Settings settings, StructType schema, Projection scanned, List<ReadSplit> planned) {
    // Either every split of a task has the partition keys among its columns, or none has.
    Projection projection = scanned.over(planned.get(0));
    service = Tasks.connect(settings, () -> closed);
    splits = new OpeningSplits(service, projection, planned);
    downloads = !projection.download().isEmpty();
    reader = new ScanReader(service, projection.download());
    current = new ColumnarBuffer(schema, projection);
    spare = new ColumnarBuffer(schema, projection);
  }

  @Override
  public boolean next() {
    ColumnarBuffer used = current;
    if (!(spareFilled == null ? fill(spare) : Threads.await(spareFilled, "read"))) {
      return false;
    }
    current = spare;
    spare = used;
    // Decoding ahead starts at the second batch: a LIMIT or a small table often ends at the first.
    if (rows > 0 && downloads) {
      spareFilled = decoder.submit(() -> fill(used));
    }
    rows += current.columns().numRows();
    return true;
  }

  @Override
  public ColumnarBatch get() {
    return current.columns();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return TransferMetrics.valuesOfScan(downloads ? rows : 0, service.stats());
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (spareFilled == null) {
      release();
    } else {
      // The decoder may be filling a batch. That ends soon, since its client now gives up.
      decoder.execute(this::release);
    }
    decoder.shutdown();
  }

  private void release() {
    splits.close();
    reader.close();
  }

  private boolean fill(ColumnarBuffer batch) {
    while (!batch.refill(reader, partition)) {
      if (!splits.hasNext()) {
        return false;
      }
      ReadSplit split = splits.next();
      reader.open(split);
      partition = split.partition();
    }
    return true;
  }
}
