package io.maxcompute.connector.it.baseline.spark;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads or writes {@code table} in one task, with a given schema. {@code via} is {@code records} or
 * {@code arrow} for the SDK's readers and writers, {@code storage} for its Storage API client, or
 * {@code memory}. A write replaces the table.
 */
public final class BaselineSource implements TableProvider {
  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    throw new UnsupportedOperationException("Declare the columns.");
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> given) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(given);
    return new BaselineTable(
        new Task(requireNonNull(options.get("via")), requireNonNull(options.get("table")), schema));
  }

  private record BaselineTable(Task task) implements SupportsRead, SupportsWrite {
    @Override
    public String name() {
      return task.table;
    }

    @Override
    public StructType schema() {
      return task.schema;
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of(TableCapability.BATCH_READ, TableCapability.BATCH_WRITE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
      return () -> new OneSplit(task);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
      return new OneBlock(task);
    }
  }

  private record OneSplit(Task task) implements Scan, Batch {
    @Override
    public StructType readSchema() {
      return task.schema;
    }

    @Override
    public Batch toBatch() {
      return this;
    }

    @Override
    public InputPartition[] planInputPartitions() {
      return new InputPartition[] {task};
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return task;
    }
  }

  /** The task commits its own session. */
  private record OneBlock(Task task) implements WriteBuilder, Write, BatchWrite {
    @Override
    public Write build() {
      return this;
    }

    @Override
    public BatchWrite toBatch() {
      return this;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
      return task;
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {}

    @Override
    public void abort(WriterCommitMessage[] messages) {}
  }

  private record Task(String via, String table, StructType schema)
      implements Serializable, InputPartition, PartitionReaderFactory, DataWriterFactory {
    @Override
    public boolean supportColumnarReads(InputPartition partition) {
      return via.equals("arrow") || via.equals("storage");
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return via.equals("memory")
          ? new Readers.Memory(table, schema)
          : Readers.records(table, schema);
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
      return via.equals("storage") ? new Readers.Storage(table) : Readers.arrow(table);
    }

    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return Writers.open(via, table, schema);
    }
  }
}
