package io.maxcompute.connector.common.write.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.aliyun.odps.OdpsType;
import com.aliyun.odps.data.Binary;
import com.aliyun.odps.tunnel.hasher.DecimalHashObject;
import com.aliyun.odps.tunnel.hasher.TypeHasher;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds a row's bucket with the vendor's hash functions. The service does not check the client's
 * choice, and a key in two buckets is two rows. No value here passes through the JVM's zone.
 */
final class Buckets {
  private final int[] keyColumns;
  private final OdpsType[] keyTypes;
  private final int[] hashes;
  private final String hasher;
  private final int count;

  Buckets(List<Column> columns, List<String> hashKey, String hasher, int count) {
    this.keyColumns = hashKey.stream().mapToInt(key -> Columns.indexOf(columns, key)).toArray();
    if (hashKey.isEmpty() || Arrays.stream(keyColumns).anyMatch(index -> index < 0)) {
      throw new MaxComputeException(
          "Cannot upsert: the table is hashed by "
              + hashKey
              + ", but the job writes "
              + Columns.describe(columns)
              + ". Restart the job.");
    }
    if (!hasher.isEmpty() && !TypeHasher.getVersion(hasher).equals(hasher)) {
      throw new MaxComputeException(
          "Cannot upsert: the table uses the hash function '"
              + hasher
              + "', which this release does not know. Write to it with SQL.");
    }
    this.keyTypes =
        Arrays.stream(keyColumns)
            .mapToObj(index -> hashedAs(columns.get(index)))
            .toArray(OdpsType[]::new);
    this.hashes = new int[keyColumns.length];
    this.hasher = hasher;
    this.count = count;
  }

  int of(Batch batch, int row) {
    return hash(batch, row) % count;
  }

  /** Which of so many parts of its bucket the row's key is in. */
  int partOf(Batch batch, int row, int parts) {
    return parts == 1 ? 0 : hash(batch, row) / count % parts;
  }

  private int hash(Batch batch, int row) {
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = TypeHasher.hash(keyTypes[i], hashed(batch.column(keyColumns[i]), row), hasher);
    }
    return TypeHasher.CombineHashVal(hashes);
  }

  /** A CHAR is read back padded, and is the same key with or without the padding. */
  static int unpaddedLength(Vector vector, int row) {
    int length = vector.length(row);
    while (length > 0 && vector.bytes()[vector.offset(row) + length - 1] == ' ') {
      length--;
    }
    return length;
  }

  private static OdpsType hashedAs(Column key) {
    return switch (key.type().kind()) {
      case VARCHAR, CHAR -> OdpsType.STRING;
      case JSON, ARRAY, MAP, STRUCT, UNSUPPORTED ->
          throw new MaxComputeException(
              "Cannot upsert by the key "
                  + key
                  + ": its type has no hash function. Write to the table with SQL.");
      default -> OdpsType.valueOf(key.type().kind().name());
    };
  }

  private static @Nullable Object hashed(Vector vector, int row) {
    McType type = vector.type();
    return switch (type.kind()) {
      case CHAR ->
          new String(vector.bytes(), vector.offset(row), unpaddedLength(vector, row), UTF_8);
      case BINARY -> new Binary(vector.getBytes(row));
      case DATETIME -> Instant.ofEpochMilli(vector.getLong(row)).atZone(ZoneOffset.UTC);
      case DECIMAL -> new DecimalHashObject(vector.getDecimal(row), type.precision(), type.scale());
      default -> vector.get(row);
    };
  }
}
