package io.maxcompute.connector.it.baseline.flink;

import static java.util.Objects.requireNonNull;

import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordReader;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TunnelException;
import io.maxcompute.connector.it.baseline.RowPages;
import io.maxcompute.connector.it.baseline.Sdk;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Sources of one split, for the types of {@code lineitem}. */
final class Inputs {
  private Inputs() {}

  static final class Records extends GenericInputFormat<RowData> {
    private static final long serialVersionUID = 1L;

    private final String table;
    private final LogicalType[] types;
    private transient @Nullable RecordReader in;
    private transient @Nullable Record next;

    Records(String table, RowType type) {
      this.table = table;
      types = type.getChildren().toArray(LogicalType[]::new);
    }

    @Override
    public void open(GenericInputSplit split) throws IOException {
      TableTunnel.DownloadSession session = Sdk.download(table);
      try {
        in = session.openRecordReader(0, session.getRecordCount());
      } catch (TunnelException e) {
        throw new IOException(e);
      }
      next = in.read();
    }

    @Override
    public boolean reachedEnd() {
      return next == null;
    }

    @Override
    public RowData nextRecord(RowData reuse) throws IOException {
      GenericRowData row = new GenericRowData(types.length);
      for (int i = 0; i < types.length; i++) {
        Object value = requireNonNull(next).get(i);
        row.setField(i, value == null ? null : convert(types[i], value));
      }
      next = requireNonNull(in).read();
      return row;
    }

    @Override
    public void close() throws IOException {
      if (in != null) {
        in.close();
      }
    }

    private static Object convert(LogicalType type, Object value) {
      if (type instanceof DecimalType decimal) {
        return DecimalData.fromBigDecimal(
            (BigDecimal) value, decimal.getPrecision(), decimal.getScale());
      }
      return switch (type.getTypeRoot()) {
        case VARCHAR -> StringData.fromBytes((byte[]) value);
        case DATE -> (int) ((LocalDate) value).toEpochDay();
        default -> value;
      };
    }
  }

  static final class Memory extends GenericInputFormat<RowData> {
    private static final long serialVersionUID = 1L;

    private final String table;
    private final int arity;
    private transient RowPages.@Nullable Cursor cursor;

    Memory(String table, RowType type) {
      this.table = table;
      arity = type.getFieldCount();
    }

    @Override
    public void open(GenericInputSplit split) {
      cursor = RowPages.named(table).cursor();
    }

    @Override
    public boolean reachedEnd() {
      return !requireNonNull(cursor).hasNext();
    }

    @Override
    public RowData nextRecord(RowData reuse) {
      RowPages.Cursor at = requireNonNull(cursor);
      at.next();
      BinaryRowData row = new BinaryRowData(arity);
      row.pointTo(MemorySegmentFactory.wrap(at.page()), at.offset(), at.length());
      return row;
    }
  }
}
