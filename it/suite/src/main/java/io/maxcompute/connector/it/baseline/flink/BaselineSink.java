package io.maxcompute.connector.it.baseline.flink;

import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.TunnelException;
import io.maxcompute.connector.it.baseline.RowPages;
import io.maxcompute.connector.it.baseline.Sdk;
import java.io.IOException;
import java.time.LocalDate;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Sinks of one task, for the types of {@code lineitem}. */
record BaselineSink(String via, String table, RowType type) implements Sink<RowData> {
  @Override
  public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
    LogicalType[] types = type.getChildren().toArray(LogicalType[]::new);
    try {
      return switch (via) {
        case "records" -> new Records(Sdk.overwrite(table), types);
        case "memory" -> new Memory(RowPages.named(table), new RowDataSerializer(type));
        default -> new Digest(types, via.equals("digest"));
      };
    } catch (TunnelException e) {
      throw new IOException(e);
    }
  }

  private static final class Records implements SinkWriter<RowData> {
    private final UploadSession session;
    private final LogicalType[] types;
    private final RecordWriter out;
    private final Record record;

    Records(UploadSession session, LogicalType[] types) throws IOException, TunnelException {
      this.session = session;
      this.types = types;
      out = session.openRecordWriter(0);
      record = session.newRecord();
    }

    @Override
    public void write(RowData row, Context context) throws IOException {
      for (int i = 0; i < types.length; i++) {
        record.set(i, row.isNullAt(i) ? null : value(row, i));
      }
      out.write(record);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      out.close();
      try {
        session.commit();
      } catch (TunnelException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() {}

    private Object value(RowData row, int i) {
      if (types[i] instanceof DecimalType decimal) {
        return row.getDecimal(i, decimal.getPrecision(), decimal.getScale()).toBigDecimal();
      }
      return switch (types[i].getTypeRoot()) {
        case BIGINT -> row.getLong(i);
        case INTEGER -> row.getInt(i);
        case DATE -> LocalDate.ofEpochDay(row.getInt(i));
        default -> row.getString(i).toBytes();
      };
    }
  }

  private record Memory(RowPages pages, RowDataSerializer serializer)
      implements SinkWriter<RowData> {
    @Override
    public void write(RowData row, Context context) {
      BinaryRowData binary = serializer.toBinaryRow(row);
      int size = binary.getSizeInBytes();
      pages.add(
          BinarySegmentUtils.copyToBytes(binary.getSegments(), binary.getOffset(), size), 0, size);
    }

    @Override
    public void flush(boolean endOfInput) {}

    @Override
    public void close() {}
  }
}
