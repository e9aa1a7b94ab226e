package io.maxcompute.connector.it.baseline.spark;

import com.aliyun.odps.data.ArrowRecordWriter;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.TunnelException;
import io.maxcompute.connector.it.baseline.RowPages;
import io.maxcompute.connector.it.baseline.Sdk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.StructType;

/** Each streams a task's rows as one block, and commits it. */
final class Writers {
  private Writers() {}

  static DataWriter<InternalRow> open(String via, String table, StructType schema) {
    try {
      return switch (via) {
        case "records" -> new Records(Sdk.overwrite(table), schema);
        case "arrow" -> new Arrow(Sdk.overwrite(table));
        default -> new Memory(RowPages.named(table), UnsafeProjection.create(schema));
      };
    } catch (IOException | TunnelException e) {
      throw new IllegalStateException(e);
    }
  }

  private record Done() implements WriterCommitMessage {}

  private interface Writer extends DataWriter<InternalRow> {
    default void finish() throws IOException, TunnelException {}

    @Override
    default WriterCommitMessage commit() throws IOException {
      try {
        finish();
      } catch (TunnelException e) {
        throw new IOException(e);
      }
      return new Done();
    }

    @Override
    default void abort() {}

    @Override
    default void close() {}
  }

  private static final class Records implements Writer {
    private final UploadSession session;
    private final RecordWriter out;
    private final Record record;
    private final List<Converters.ToSdk> converters = new ArrayList<>();

    Records(UploadSession session, StructType schema) throws IOException, TunnelException {
      this.session = session;
      out = session.openRecordWriter(0);
      record = session.newRecord();
      for (int i = 0; i < schema.size(); i++) {
        converters.add(Converters.toSdkColumn(session.getSchema().getColumn(i).getTypeInfo()));
      }
    }

    @Override
    public void write(InternalRow row) throws IOException {
      for (int i = 0; i < converters.size(); i++) {
        record.set(i, converters.get(i).orNull(row, i));
      }
      out.write(record);
    }

    @Override
    public void finish() throws IOException, TunnelException {
      out.close();
      session.commit();
    }
  }

  private static final class Arrow implements Writer {
    private static final int BATCH_ROWS = 4096;

    private final UploadSession session;
    private final ArrowRecordWriter out;
    private final ArrowWriter batch;
    private int rows;

    Arrow(UploadSession session) throws IOException, TunnelException {
      this.session = session;
      out = session.openArrowRecordWriter(0);
      batch =
          ArrowWriter.create(
              VectorSchemaRoot.create(session.getArrowSchema(), new RootAllocator()));
    }

    @Override
    public void write(InternalRow row) throws IOException {
      batch.write(row);
      if (++rows == BATCH_ROWS) {
        flush();
      }
    }

    @Override
    public void finish() throws IOException, TunnelException {
      flush();
      out.close();
      batch.root().close();
      session.commit();
    }

    private void flush() throws IOException {
      batch.finish();
      out.write(batch.root());
      batch.reset();
      rows = 0;
    }
  }

  private record Memory(RowPages pages, UnsafeProjection binary) implements Writer {
    @Override
    public void write(InternalRow row) {
      byte[] bytes = binary.apply(row).getBytes();
      pages.add(bytes, 0, bytes.length);
    }
  }
}
