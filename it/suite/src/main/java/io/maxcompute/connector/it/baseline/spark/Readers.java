package io.maxcompute.connector.it.baseline.spark;

import static java.util.Objects.requireNonNull;

import com.aliyun.odps.data.ArrowRecordReader;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordReader;
import com.aliyun.odps.table.arrow.ArrowReader;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TunnelException;
import io.maxcompute.connector.it.baseline.RowPages;
import io.maxcompute.connector.it.baseline.Sdk;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Each reads a whole table with one request. */
final class Readers {
  private Readers() {}

  static PartitionReader<InternalRow> records(String table, StructType schema) {
    try {
      TableTunnel.DownloadSession session = Sdk.download(table);
      return new Records(session.openRecordReader(0, session.getRecordCount()), schema);
    } catch (IOException | TunnelException e) {
      throw new IllegalStateException(e);
    }
  }

  static PartitionReader<ColumnarBatch> arrow(String table) {
    try {
      TableTunnel.DownloadSession session = Sdk.download(table);
      return new Arrow(session.openArrowRecordReader(0, session.getRecordCount()));
    } catch (IOException | TunnelException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ColumnarBatch columns(VectorSchemaRoot batch) {
    return new ColumnarBatch(
        batch.getFieldVectors().stream().map(ArrowColumnVector::new).toArray(ColumnVector[]::new),
        batch.getRowCount());
  }

  static final class Storage implements PartitionReader<ColumnarBatch> {
    private final ArrowReader in;

    Storage(String table) {
      in = Sdk.readStorage(table);
    }

    @Override
    public boolean next() throws IOException {
      return in.nextBatch();
    }

    @Override
    public ColumnarBatch get() {
      return columns(in.getCurrentValue());
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  private static final class Records implements PartitionReader<InternalRow> {
    private final RecordReader in;
    private final List<Converters.ToSpark> converters;
    private final GenericInternalRow row;

    Records(RecordReader in, StructType schema) {
      this.in = in;
      converters = Converters.toSparkFields(schema);
      row = new GenericInternalRow(schema.size());
    }

    @Override
    public boolean next() throws IOException {
      Record record = in.read();
      for (int i = 0; record != null && i < converters.size(); i++) {
        row.update(i, converters.get(i).orNull(record.get(i)));
      }
      return record != null;
    }

    @Override
    public InternalRow get() {
      return row;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  private static final class Arrow implements PartitionReader<ColumnarBatch> {
    private final ArrowRecordReader in;
    private @Nullable VectorSchemaRoot root;

    Arrow(ArrowRecordReader in) {
      this.in = in;
    }

    @Override
    public boolean next() throws IOException {
      if (root != null) {
        root.close();
      }
      root = in.read();
      return root != null;
    }

    @Override
    public ColumnarBatch get() {
      return columns(requireNonNull(root));
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  static final class Memory implements PartitionReader<InternalRow> {
    private final RowPages.Cursor cursor;
    private final UnsafeRow row;

    Memory(String table, StructType schema) {
      cursor = RowPages.named(table).cursor();
      row = new UnsafeRow(schema.size());
    }

    @Override
    public boolean next() {
      if (!cursor.hasNext()) {
        return false;
      }
      cursor.next();
      row.pointTo(cursor.page(), Platform.BYTE_ARRAY_OFFSET + cursor.offset(), cursor.length());
      return true;
    }

    @Override
    public InternalRow get() {
      return row;
    }

    @Override
    public void close() {}
  }
}
