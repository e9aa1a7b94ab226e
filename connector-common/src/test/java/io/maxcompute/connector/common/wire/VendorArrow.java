package io.maxcompute.connector.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.aliyun.odps.commons.util.ArrowUtils;
import com.aliyun.odps.tunnel.io.ArrowHttpInputStream;
import com.aliyun.odps.tunnel.io.ArrowHttpOutputStream;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageMetadataResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.xerial.snappy.SnappyFramedOutputStream;

/** The Arrow format as the vendor's SDK and Arrow's own vectors write and read it. */
final class VendorArrow {
  private VendorArrow() {}

  static byte[] write(Sample sample, Compression compression, int batchRows, int chunkSize)
      throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator();
        WriteChannel out =
            new WriteChannel(new ArrowHttpOutputStream(compress(body, compression), chunkSize))) {
      for (int start = 0; start < sample.rows().size(); start += batchRows) {
        List<List<Object>> rows =
            sample.rows().subList(start, Math.min(start + batchRows, sample.rows().size()));
        try (VectorSchemaRoot root = root(sample.columns(), allocator)) {
          for (int row = 0; row < rows.size(); row++) {
            setFields(root.getFieldVectors(), sample.columns(), row, rows.get(row));
          }
          root.setRowCount(rows.size());
          try (ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
            MessageSerializer.serialize(out, batch);
          }
        }
      }
    }
    return body.toByteArray();
  }

  static List<List<Object>> read(List<Column> columns, Compression compression, byte[] body)
      throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator();
        ReadChannel in =
            new ReadChannel(
                new ArrowHttpInputStream(
                    new ByteArrayInputStream(body),
                    VendorRecords.option(compression, WireFormat.ARROW)))) {
      for (MessageMetadataResult message; (message = MessageSerializer.readMessage(in)) != null; ) {
        try (VectorSchemaRoot root = root(columns, allocator);
            ArrowRecordBatch batch =
                MessageSerializer.deserializeRecordBatch(
                    message,
                    MessageSerializer.readMessageBody(
                        in, message.getMessageBodyLength(), allocator))) {
          new VectorLoader(root).load(batch);
          for (int row = 0; row < root.getRowCount(); row++) {
            rows.add(getFields(root.getFieldVectors(), columns, row));
          }
        }
      }
    }
    return rows;
  }

  private static VectorSchemaRoot root(List<Column> columns, BufferAllocator allocator) {
    return VectorSchemaRoot.create(
        ArrowUtils.tableSchemaToArrowSchema(VendorRecords.schema(columns)), allocator);
  }

  private static OutputStream compress(OutputStream out, Compression compression)
      throws IOException {
    return switch (compression) {
      case LZ4 -> new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
      case ZLIB -> new DeflaterOutputStream(out);
      case SNAPPY -> new SnappyFramedOutputStream(out);
      case NONE -> out;
    };
  }

  private static void setFields(
      List<FieldVector> vectors, List<Column> columns, int row, List<?> values) {
    for (int i = 0; i < columns.size(); i++) {
      if (values.get(i) != null) {
        set(vectors.get(i), columns.get(i).type(), row, values.get(i));
      }
    }
  }

  private static void set(FieldVector vector, McType type, int row, Object value) {
    switch (type.kind()) {
      case BOOLEAN -> ((BitVector) vector).setSafe(row, (Boolean) value ? 1 : 0);
      case FLOAT -> ((Float4Vector) vector).setSafe(row, (Float) value);
      case DOUBLE -> ((Float8Vector) vector).setSafe(row, (Double) value);
      case DECIMAL -> ((DecimalVector) vector).setSafe(row, (BigDecimal) value);
      case STRING, BINARY ->
          ((BaseVariableWidthVector) vector).setSafe(row, ((ByteBuffer) value).array());
      case VARCHAR, CHAR, JSON ->
          ((BaseVariableWidthVector) vector).setSafe(row, ((String) value).getBytes(UTF_8));
      case DATE -> ((DateDayVector) vector).setSafe(row, (int) ((LocalDate) value).toEpochDay());
      case DATETIME -> ((DateMilliVector) vector).setSafe(row, ((Instant) value).toEpochMilli());
      case ARRAY -> setList((ListVector) vector, type.element(), row, (List<?>) value);
      case MAP ->
          setList(
              (ListVector) vector,
              McType.struct(type.children()),
              row,
              ((Map<?, ?>) value)
                  .entrySet().stream()
                      .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                      .toList());
      case STRUCT -> {
        ((StructVector) vector).setIndexDefined(row);
        setFields(vector.getChildrenFromFields(), type.fields(), row, (List<?>) value);
      }
      default ->
          ((BaseIntVector) vector).setWithPossibleTruncate(row, ((Number) value).longValue());
    }
  }

  private static void setList(ListVector list, McType element, int row, List<?> values) {
    int first = list.startNewValue(row);
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i) != null) {
        set(list.getDataVector(), element, first + i, values.get(i));
      }
    }
    list.endValue(row, values.size());
  }

  private static List<Object> getFields(List<FieldVector> vectors, List<Column> columns, int row) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> get(vectors.get(i), columns.get(i).type(), row))
        .toList();
  }

  private static Object get(FieldVector vector, McType type, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (type.kind()) {
      case STRING, BINARY -> ByteBuffer.wrap(((BaseVariableWidthVector) vector).get(row));
      case VARCHAR, CHAR, JSON -> vector.getObject(row).toString();
      case DATE -> LocalDate.ofEpochDay(((DateDayVector) vector).get(row));
      case DATETIME -> Instant.ofEpochMilli(((DateMilliVector) vector).get(row));
      case ARRAY ->
          getList((ListVector) vector, ((ListVector) vector).getDataVector(), type.element(), row);
      case MAP -> {
        ListVector map = (ListVector) vector;
        List<FieldVector> entry = map.getDataVector().getChildrenFromFields();
        yield Sample.zip(
            getList(map, entry.get(0), type.key(), row),
            getList(map, entry.get(1), type.value(), row));
      }
      case STRUCT -> getFields(vector.getChildrenFromFields(), type.fields(), row);
      default -> vector.getObject(row);
    };
  }

  private static List<Object> getList(ListVector list, FieldVector values, McType type, int row) {
    return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
        .mapToObj(i -> get(values, type, i))
        .toList();
  }
}
