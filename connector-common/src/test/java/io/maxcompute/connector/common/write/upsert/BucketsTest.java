package io.maxcompute.connector.common.write.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.OdpsType;
import com.aliyun.odps.data.ArrayRecord;
import com.aliyun.odps.tunnel.hasher.DecimalHashObject;
import com.aliyun.odps.tunnel.hasher.TypeHasher;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.wire.RandomSamples;
import io.maxcompute.connector.common.wire.VendorRecords;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BucketsTest {
  private static final int BUCKETS = 4093;
  private final TimeZone zone = TimeZone.getDefault();

  @AfterEach
  void restoreZone() {
    TimeZone.setDefault(zone);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "boolean",
        "tinyint",
        "smallint",
        "int",
        "bigint",
        "float",
        "double",
        "decimal(18,4)",
        "decimal(38,18)",
        "decimal",
        "string",
        "varchar(5)",
        "char(3)",
        "binary",
        "date",
        "datetime",
        "timestamp",
        "timestamp_ntz"
      })
  void equalTheVendorsForBothHashersInEveryZone(String sql) {
    McType type = McType.parse(sql);
    List<Column> columns =
        List.of(
            new Column("other", McType.INT), new Column("k", type), new Column("n", McType.BIGINT));
    RandomSamples samples = new RandomSamples(new Random(1));
    for (long n = 0; n < 100; n++) {
      Object value = samples.value(type);
      // A CHAR is hashed, and sent, without its padding.
      Object sent = type.kind() == McType.Kind.CHAR ? ((String) value).stripTrailing() : value;
      BatchBuilder builder = new BatchBuilder(columns, 1000);
      builder.column(1).writeObject(value instanceof ByteBuffer bytes ? bytes.array() : value);
      builder.column(2).writeLong(n);
      builder.endRow();
      for (String hasher : List.of("default", "legacy")) {
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        int expected =
            TypeHasher.CombineHashVal(
                    List.of(
                        vendorHash(type, sent, hasher),
                        TypeHasher.hash(OdpsType.BIGINT, n, hasher)))
                % BUCKETS;
        for (String zoneId : List.of("UTC", "Asia/Shanghai", "America/Los_Angeles")) {
          TimeZone.setDefault(TimeZone.getTimeZone(zoneId));
          assertThat(
                  new Buckets(columns, List.of("K", "n"), hasher, BUCKETS).of(builder.batch(), 0))
              .as("%s by %s in %s", value, hasher, zoneId)
              .isEqualTo(expected);
        }
      }
    }
  }

  /** What the vendor's upsert stream does with a value of its record. */
  private static int vendorHash(McType type, Object value, String hasher) {
    var column = new com.aliyun.odps.Column("k", VendorRecords.typeInfo(type));
    ArrayRecord record = new ArrayRecord(new com.aliyun.odps.Column[] {column}, false);
    Object given = VendorRecords.toVendor(type, value);
    record.set(0, given instanceof byte[] bytes ? new String(bytes, UTF_8) : given);
    Object held = record.get(0);
    return TypeHasher.hash(
        column.getTypeInfo().getOdpsType(),
        held instanceof BigDecimal number
            ? new DecimalHashObject(number, type.precision(), type.scale())
            : held,
        hasher);
  }

  @Test
  void anUnknownHasherIsRefusedRatherThanGuessed() {
    assertThatThrownBy(
            () -> new Buckets(List.of(new Column("k", McType.INT)), List.of("k"), "murmur", 4))
        .hasMessageContaining("'murmur'");
  }
}
