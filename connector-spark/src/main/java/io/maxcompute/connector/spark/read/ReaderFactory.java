package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What tasks get from the driver: options and columns, and no open connection or session. */
record ReaderFactory(Settings settings, StructType schema, Projection projection)
    implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition task) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
    return new BatchReader(settings, schema, projection, ((ReadTask) task).splits());
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition task) {
    throw new UnsupportedOperationException("MaxCompute scans are columnar");
  }
}
