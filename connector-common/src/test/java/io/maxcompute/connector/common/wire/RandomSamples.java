package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random schemas and rows, rich in NULLs and in each type's extreme values. */
public final class RandomSamples {
  private static final long FIRST_SECOND = Instant.parse("0000-01-01T00:00:00Z").getEpochSecond();
  private static final long LAST_SECOND = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();
  private static final List<McType> SCALARS =
      Stream.of(
              "boolean",
              "tinyint",
              "smallint",
              "int",
              "bigint",
              "float",
              "double",
              "string",
              "binary",
              "json",
              "varchar(5)",
              "char(3)",
              "date",
              "datetime",
              "decimal(15,2)",
              "decimal(38,18)",
              "timestamp",
              "timestamp_ntz",
              "decimal",
              "decimal(76,30)")
          .map(McType::parse)
          .toList();

  private final Random random;

  public RandomSamples(Random random) {
    this.random = random;
  }

  /** Up to 8 columns that the format carries, and up to 40 rows. */
  Sample sample(WireFormat format) {
    List<Column> columns = new ArrayList<>();
    for (int wanted = 1 + random.nextInt(8); columns.size() < wanted; ) {
      Column column = new Column("c" + columns.size(), type(3));
      if (format == WireFormat.RECORD || WireFormat.arrowCanCarry(List.of(column))) {
        columns.add(column);
      }
    }
    return sample(columns, random.nextInt(41));
  }

  Sample sample(List<Column> columns, int rows) {
    return new Sample(columns, Stream.generate(() -> values(columns)).limit(rows).toList());
  }

  private McType type(int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 0, 10)) {
      case 0 -> McType.array(type(depth - 1));
      case 1 ->
          McType.map(
              pick(McType.STRING, McType.BIGINT, McType.DATE, McType.decimal(5, 1)),
              type(depth - 1));
      case 2 ->
          McType.struct(
              IntStream.rangeClosed(0, random.nextInt(3))
                  .mapToObj(i -> new Column("f" + i, type(depth - 1)))
                  .toList());
      case 3 -> {
        int precision = 1 + random.nextInt(38);
        yield McType.decimal(precision, random.nextInt(precision + 1));
      }
      default -> SCALARS.get(random.nextInt(SCALARS.size()));
    };
  }

  private List<Object> values(List<Column> columns) {
    return columns.stream().map(column -> orNull(column.type())).toList();
  }

  private Object orNull(McType type) {
    return random.nextInt(5) == 0 ? null : value(type);
  }

  /** A value that is not NULL; for STRING and BINARY, a ByteBuffer. */
  public Object value(McType type) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) between(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SMALLINT -> (short) between(Short.MIN_VALUE, Short.MAX_VALUE);
      case INT -> (int) between(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> between(-Long.MAX_VALUE, Long.MAX_VALUE);
      case FLOAT ->
          pick(
              Float.NaN,
              -0f,
              Float.MIN_VALUE,
              Float.MAX_VALUE,
              Float.NEGATIVE_INFINITY,
              random.nextFloat());
      case DOUBLE ->
          pick(
              Double.NaN,
              -0d,
              Double.MIN_VALUE,
              Double.MAX_VALUE,
              Double.POSITIVE_INFINITY,
              random.nextGaussian());
      case DECIMAL -> decimal(type);
      case STRING, BINARY -> bytes();
      case VARCHAR, CHAR -> pick("", "a  ", "東京都", "😀😀😀", "\0é");
      case JSON -> pick("{\"a\":\"b\"}", "[1,2.5,true]", "\"東\"", "7");
      case DATE -> LocalDate.ofEpochDay(between(-719_162, 2_932_896));
      case DATETIME -> Instant.ofEpochMilli(between(FIRST_SECOND * 1000, LAST_SECOND * 1000 + 999));
      case TIMESTAMP -> instant();
      case TIMESTAMP_NTZ -> LocalDateTime.ofInstant(instant(), ZoneOffset.UTC);
      case ARRAY -> Stream.generate(() -> orNull(type.element())).limit(random.nextInt(4)).toList();
      case MAP -> map(type);
      case STRUCT -> values(type.fields());
      case UNSUPPORTED -> throw new IllegalArgumentException(type.toSql());
    };
  }

  private Map<Object, Object> map(McType type) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      map.put(value(type.key()), orNull(type.value()));
    }
    return map;
  }

  private BigDecimal decimal(McType type) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger magnitude =
        pick(
                limit.subtract(BigInteger.ONE),
                BigInteger.ZERO,
                BigInteger.ONE.shiftLeft(random.nextInt(62, 66)),
                new BigInteger(random.nextInt(70), random),
                new BigInteger(random.nextInt(260), random))
            .mod(limit);
    return new BigDecimal(random.nextBoolean() ? magnitude : magnitude.negate(), type.scale());
  }

  private ByteBuffer bytes() {
    byte[] bytes = new byte[random.nextInt(20) == 0 ? random.nextInt(600) : random.nextInt(6)];
    random.nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }

  private Instant instant() {
    return Instant.ofEpochSecond(between(FIRST_SECOND, LAST_SECOND), between(0, 999_999_999));
  }

  private long between(long min, long max) {
    return pick(
        min, max, random.nextLong(min, max), random.nextLong(min, max) >> random.nextInt(64));
  }

  @SafeVarargs
  private <T> T pick(T... options) {
    return options[random.nextInt(options.length)];
  }
}
