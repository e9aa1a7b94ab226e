package io.maxcompute.connector.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.aliyun.odps.Odps;
import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.data.Binary;
import com.aliyun.odps.data.Char;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordReader;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.data.SimpleStruct;
import com.aliyun.odps.data.Struct;
import com.aliyun.odps.data.Varchar;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.type.ArrayTypeInfo;
import com.aliyun.odps.type.DecimalTypeInfo;
import com.aliyun.odps.type.MapTypeInfo;
import com.aliyun.odps.type.StructTypeInfo;
import com.aliyun.odps.type.TypeInfo;
import io.maxcompute.connector.emulator.Emulator;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The vendor's unmodified SDK as a client of the emulator, on values as {@link RandomValues} makes
 * them.
 */
final class VendorSdk {
  private final Odps odps;
  private final TableTunnel tunnel;

  VendorSdk(Emulator emulator) {
    odps = new Odps(new AliyunAccount(Emulator.ACCESS_KEY_ID, Emulator.ACCESS_KEY_SECRET));
    odps.setEndpoint(emulator.endpoint());
    odps.setDefaultProject(Emulator.PROJECT);
    tunnel = new TableTunnel(odps);
    tunnel.setEndpoint(emulator.tunnelEndpoint());
  }

  void write(String table, List<List<Object>> rows) throws Exception {
    upload(table, rows).commit();
  }

  /** In seconds since 1970. */
  long changeTime(String table, String partition) {
    return odps.tables()
            .get(table)
            .getPartition(new PartitionSpec(partition))
            .getLastDataModifiedTime()
            .getTime()
        / 1000;
  }

  /** Sends the rows as block 0, and leaves the session open. */
  TableTunnel.UploadSession upload(String table, List<List<Object>> rows) throws Exception {
    TableTunnel.UploadSession session = tunnel.createUploadSession(Emulator.PROJECT, table);
    try (RecordWriter writer = session.openRecordWriter(0)) {
      for (List<Object> values : rows) {
        Record record = session.newRecord();
        for (int i = 0; i < values.size(); i++) {
          record.set(i, toSdk(values.get(i), record.getColumns()[i].getTypeInfo()));
        }
        writer.write(record);
      }
    }
    return session;
  }

  List<List<Object>> read(String table) throws Exception {
    TableTunnel.DownloadSession session = tunnel.createDownloadSession(Emulator.PROJECT, table);
    List<List<Object>> rows = new ArrayList<>();
    try (RecordReader reader = session.openRecordReader(0, session.getRecordCount())) {
      for (Record record = reader.read(); record != null; record = reader.read()) {
        List<Object> values = new ArrayList<>();
        for (int i = 0; i < record.getColumnCount(); i++) {
          values.add(fromSdk(record.get(i), record.getColumns()[i].getTypeInfo()));
        }
        rows.add(values);
      }
    }
    return rows;
  }

  private static Object toSdk(Object value, TypeInfo type) {
    if (value == null) {
      return null;
    }
    return switch (type.getOdpsType()) {
      case BINARY -> new Binary((byte[]) value);
      case VARCHAR -> new Varchar((String) value);
      case CHAR -> new Char((String) value);
      case DATETIME -> ((Instant) value).atZone(ZoneOffset.UTC);
      case STRUCT ->
          new SimpleStruct((StructTypeInfo) type, fields((List<?>) value, type, VendorSdk::toSdk));
      default -> entries(value, type, VendorSdk::toSdk);
    };
  }

  private static Object fromSdk(Object value, TypeInfo type) {
    if (value == null) {
      return null;
    }
    return switch (type.getOdpsType()) {
      case BINARY -> ((Binary) value).data();
      case STRING, VARCHAR, CHAR, JSON ->
          value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
      case DECIMAL -> ((BigDecimal) value).setScale(((DecimalTypeInfo) type).getScale());
      case DATETIME -> ((ZonedDateTime) value).toInstant();
      case STRUCT -> fields(((Struct) value).getFieldValues(), type, VendorSdk::fromSdk);
      default -> entries(value, type, VendorSdk::fromSdk);
    };
  }

  private static List<Object> fields(
      List<?> values, TypeInfo type, BiFunction<Object, TypeInfo, Object> convert) {
    List<TypeInfo> types = ((StructTypeInfo) type).getFieldTypeInfos();
    return IntStream.range(0, types.size())
        .mapToObj(i -> convert.apply(values.get(i), types.get(i)))
        .collect(Collectors.toList());
  }

  private static Object entries(
      Object value, TypeInfo type, BiFunction<Object, TypeInfo, Object> convert) {
    if (type instanceof ArrayTypeInfo array) {
      return ((List<?>) value)
          .stream()
              .map(each -> convert.apply(each, array.getElementTypeInfo()))
              .collect(Collectors.toList());
    }
    if (type instanceof MapTypeInfo map) {
      Map<Object, Object> converted = new HashMap<>();
      ((Map<?, ?>) value)
          .forEach(
              (key, each) ->
                  converted.put(
                      convert.apply(key, map.getKeyTypeInfo()),
                      convert.apply(each, map.getValueTypeInfo())));
      return converted;
    }
    return value;
  }
}
