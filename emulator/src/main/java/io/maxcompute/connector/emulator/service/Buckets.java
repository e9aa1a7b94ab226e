package io.maxcompute.connector.emulator.service;

import com.aliyun.odps.OdpsType;
import com.aliyun.odps.data.Binary;
import com.aliyun.odps.tunnel.hasher.DecimalHashObject;
import com.aliyun.odps.tunnel.hasher.TypeHasher;
import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.store.Definition;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bucket of a Delta table's row, by the vendor's hash functions. */
final class Buckets {
  static final String HASHER = "default";

  private Buckets() {}

  static int of(Definition table, List<@Nullable Object> row) {
    List<Integer> hashes = new ArrayList<>();
    for (int position : table.keyPositions()) {
      Field column = table.columns.get(position);
      Object value = row.get(position);
      if (value == null) {
        throw new BadValueException("NULL is not allowed").in(column);
      }
      hashes.add(hash(column.type(), value));
    }
    return TypeHasher.CombineHashVal(hashes) % table.buckets;
  }

  private static int hash(DataType type, Object value) {
    return switch (type.kind()) {
      case STRING, VARCHAR -> TypeHasher.hash(OdpsType.STRING, value, HASHER);
      // The padding is removed, because clients hash the value before the service pads it.
      case CHAR ->
          TypeHasher.hash(OdpsType.STRING, value.toString().replaceFirst(" +$", ""), HASHER);
      case BINARY -> TypeHasher.hash(OdpsType.BINARY, new Binary((byte[]) value), HASHER);
      case DATETIME ->
          TypeHasher.hash(OdpsType.DATETIME, ((Instant) value).atZone(ZoneOffset.UTC), HASHER);
      case DECIMAL ->
          TypeHasher.hash(
              OdpsType.DECIMAL,
              new DecimalHashObject(
                  (BigDecimal) value, type.decimalPrecision(), type.decimalScale()),
              HASHER);
      default -> TypeHasher.hash(OdpsType.valueOf(type.kind().name()), value, HASHER);
    };
  }
}
