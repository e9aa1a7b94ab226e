package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Values of any type, half of them at its edges, with NULLs at every depth. */
final class RandomValues {
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long DAY_MICROS = 86_400_000_000L;
  private static final int[] CODE_POINTS = "aZ0 '\"\\\n\0ıİ東é😀".codePoints().toArray();

  private final Random random;

  RandomValues(long seed) {
    random = new Random(seed);
  }

  /** A value as {@link Emulator#rows} gives it. */
  Object next(McType type) {
    return random.nextInt(6) == 0 ? null : nonNull(type);
  }

  private Object nonNull(McType type) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) between(Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SMALLINT -> (short) between(Short.MIN_VALUE, Short.MAX_VALUE);
      case INT -> (int) between(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case BIGINT -> between(-Long.MAX_VALUE, Long.MAX_VALUE);
      case FLOAT ->
          oneOf(
              Float.NaN,
              -0f,
              Float.MIN_VALUE,
              Float.MAX_VALUE,
              Float.NEGATIVE_INFINITY,
              random.nextFloat());
      case DOUBLE ->
          oneOf(
              Double.NaN,
              -0d,
              Double.MIN_VALUE,
              -Double.MAX_VALUE,
              Double.POSITIVE_INFINITY,
              random.nextGaussian());
      case DECIMAL -> decimal(Math.min(38, type.precision()), type.scale());
      case STRING -> text(random.nextInt(20));
      case VARCHAR -> text(random.nextInt(type.length() + 1));
      case CHAR -> "c".repeat(type.length() - 1) + random.nextInt(10);
      case JSON -> oneOf("{\"a\":[1,null]}", "\"東\"", "12", "[]");
      case BINARY -> new BigInteger(random.nextInt(200), random).toByteArray();
      case DATE -> LocalDate.ofEpochDay(between(FIRST_DAY, LAST_DAY));
      case DATETIME -> instant().truncatedTo(ChronoUnit.MILLIS);
      case TIMESTAMP -> instant();
      case TIMESTAMP_NTZ -> LocalDateTime.ofInstant(instant(), ZoneOffset.UTC);
      case ARRAY -> Stream.generate(() -> next(type.element())).limit(random.nextInt(4)).toList();
      case MAP -> map(type);
      case STRUCT -> type.fields().stream().map(field -> next(field.type())).toList();
      case UNSUPPORTED -> throw new IllegalArgumentException(type.toSql());
    };
  }

  private long between(long least, long greatest) {
    return oneOf(
        least, greatest, -1L, random.nextLong(least, greatest), random.nextLong(least, greatest));
  }

  private Instant instant() {
    long micros = between((FIRST_DAY + 1) * DAY_MICROS, LAST_DAY * DAY_MICROS - 1);
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, 1_000_000), Math.floorMod(micros, 1_000_000) * 1000L);
  }

  private BigDecimal decimal(int precision, int scale) {
    BigInteger bound = BigInteger.TEN.pow(precision);
    BigInteger unscaled =
        oneOf(
            bound.subtract(BigInteger.ONE),
            BigInteger.ONE,
            new BigInteger(random.nextInt(128), random).mod(bound));
    return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), scale);
  }

  private String text(int length) {
    return new String(
        random.ints(length, 0, CODE_POINTS.length).map(i -> CODE_POINTS[i]).toArray(), 0, length);
  }

  private Map<Object, Object> map(McType type) {
    Map<Object, Object> entries = new HashMap<>();
    for (int left = random.nextInt(4); left > 0; left--) {
      entries.put(nonNull(type.key()), next(type.value()));
    }
    return entries;
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
