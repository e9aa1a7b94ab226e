package io.maxcompute.connector.common.wire;

import com.aliyun.odps.TableSchema;
import com.aliyun.odps.commons.proto.ProtobufRecordStreamReader;
import com.aliyun.odps.commons.proto.ProtobufRecordStreamWriter;
import com.aliyun.odps.data.ArrayRecord;
import com.aliyun.odps.data.Binary;
import com.aliyun.odps.data.Char;
import com.aliyun.odps.data.SimpleStruct;
import com.aliyun.odps.data.Struct;
import com.aliyun.odps.data.Varchar;
import com.aliyun.odps.tunnel.io.CompressOption;
import com.aliyun.odps.tunnel.io.CompressOption.CompressAlgorithm;
import com.aliyun.odps.type.StructTypeInfo;
import com.aliyun.odps.type.TypeInfo;
import com.aliyun.odps.type.TypeInfoParser;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The record format as the vendor's SDK writes and reads it. */
public final class VendorRecords {
  private VendorRecords() {}

  static byte[] write(Sample sample, Compression compression) throws IOException {
    TableSchema schema = schema(sample.columns());
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    try (var writer =
        new ProtobufRecordStreamWriter(schema, body, option(compression, WireFormat.RECORD))) {
      for (List<Object> row : sample.rows()) {
        writer.write(
            new RawRecord(
                schema, each(sample.columns(), row::get, VendorRecords::toVendor).toArray()));
      }
    }
    return body.toByteArray();
  }

  static List<List<Object>> read(List<Column> columns, Compression compression, byte[] body)
      throws IOException {
    TableSchema schema = schema(columns);
    RawRecord record = new RawRecord(schema, new Object[columns.size()]);
    List<List<Object>> rows = new ArrayList<>();
    try (var reader =
        new ProtobufRecordStreamReader(
            schema, new ByteArrayInputStream(body), option(compression, WireFormat.RECORD))) {
      while (reader.read(record) != null) {
        rows.add(each(columns, record::get, VendorRecords::fromVendor));
      }
    }
    return rows;
  }

  static TableSchema schema(List<Column> columns) {
    TableSchema schema = new TableSchema();
    columns.forEach(
        column ->
            schema.addColumn(new com.aliyun.odps.Column(column.name(), typeInfo(column.type()))));
    return schema;
  }

  public static TypeInfo typeInfo(McType type) {
    return TypeInfoParser.getTypeInfoFromTypeString(type.toSql());
  }

  static CompressOption option(Compression compression, WireFormat format) {
    CompressAlgorithm algorithm =
        switch (compression) {
          case LZ4 ->
              format == WireFormat.ARROW
                  ? CompressAlgorithm.ODPS_ARROW_LZ4_FRAME
                  : CompressAlgorithm.ODPS_LZ4_FRAME;
          case ZLIB -> CompressAlgorithm.ODPS_ZLIB;
          case SNAPPY -> CompressAlgorithm.ODPS_SNAPPY;
          case NONE -> CompressAlgorithm.ODPS_RAW;
        };
    return new CompressOption(algorithm, 1, 0);
  }

  /** The SDK's object for a value of {@link RandomSamples}. */
  public static Object toVendor(McType type, Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case STRING -> ((ByteBuffer) value).array();
      case BINARY -> new Binary(((ByteBuffer) value).array());
      case VARCHAR -> new Varchar((String) value);
      case CHAR -> new Char((String) value);
      case DATETIME -> ((Instant) value).atZone(ZoneId.systemDefault());
      case ARRAY ->
          ((List<?>) value).stream().map(element -> toVendor(type.element(), element)).toList();
      case MAP ->
          Sample.convert(
              (Map<?, ?>) value,
              key -> toVendor(type.key(), key),
              entry -> toVendor(type.value(), entry));
      case STRUCT ->
          new SimpleStruct(
              (StructTypeInfo) typeInfo(type),
              each(type.fields(), ((List<?>) value)::get, VendorRecords::toVendor));
      default -> value;
    };
  }

  private static Object fromVendor(McType type, Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case STRING -> ByteBuffer.wrap((byte[]) value);
      case BINARY -> ByteBuffer.wrap(((Binary) value).data());
      case VARCHAR, CHAR, JSON -> value.toString();
      case DATETIME -> ((ZonedDateTime) value).toInstant();
      case ARRAY ->
          ((List<?>) value).stream().map(element -> fromVendor(type.element(), element)).toList();
      case MAP ->
          Sample.convert(
              (Map<?, ?>) value,
              key -> fromVendor(type.key(), key),
              entry -> fromVendor(type.value(), entry));
      case STRUCT ->
          each(type.fields(), ((Struct) value)::getFieldValue, VendorRecords::fromVendor);
      default -> value;
    };
  }

  private static List<Object> each(
      List<Column> columns,
      IntFunction<Object> values,
      BiFunction<McType, Object, Object> convert) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> convert.apply(columns.get(i).type(), values.apply(i)))
        .toList();
  }

  /** ArrayRecord would decode nested strings as UTF-8, and so change the bytes under test. */
  private static final class RawRecord extends ArrayRecord {
    private static final long serialVersionUID = 1L;
    private final Object[] raw;

    RawRecord(TableSchema schema, Object[] raw) {
      super(schema);
      this.raw = raw;
    }

    @Override
    public void set(int index, Object value) {
      raw[index] = value;
    }

    @Override
    public Object get(int index) {
      return raw[index];
    }
  }
}
