package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;

/** A table with a column of each type, its extreme values, and text that breaks delimiters. */
final class EveryType {
  static final String COLUMNS =
      "s STRING, b BOOLEAN, i1 TINYINT, i2 SMALLINT, i4 INT, i8 BIGINT, f FLOAT, d DOUBLE, n DECIMAL(38,10), wide DECIMAL, vc VARCHAR(9), ch CHAR(3), bin BINARY, dt DATE, dtt DATETIME, ts TIMESTAMP, ntz TIMESTAMP_NTZ, j JSON, a ARRAY<STRING>, m MAP<BIGINT,ARRAY<DOUBLE>>, st STRUCT<x:BINARY,y:DATETIME,z:MAP<STRING,STRING>>, tail STRING";
  static final List<String> TEXTS =
      List.of(
          "",
          " ",
          "a,b",
          "line\nbreak",
          "cr\r",
          "\r\n",
          "\"",
          " \"q\" ",
          "'",
          "\\",
          "\\N",
          "\\n",
          "NULL",
          "null",
          "0",
          "tab\t",
          "|",
          "a|",
          "||",
          "|~",
          "\uFEFFmark",
          "\u0000\u0001",
          "東😀",
          "-");

  private EveryType() {}

  static List<List<Object>> rows(Random random) {
    List<List<Object>> rows = new ArrayList<>();
    rows.add(
        row(
            "\uFEFF",
            false,
            Byte.MIN_VALUE,
            Short.MIN_VALUE,
            Integer.MIN_VALUE,
            -Long.MAX_VALUE,
            Float.MIN_VALUE,
            Double.MIN_VALUE,
            new BigDecimal("-" + "9".repeat(28) + "." + "9".repeat(10)),
            new BigDecimal("1E-18"),
            "",
            "abc",
            new byte[0],
            LocalDate.of(1, 1, 1),
            Instant.parse("0000-01-01T00:00:00Z"),
            Instant.parse("0001-01-01T00:00:00Z"),
            LocalDateTime.of(1, 1, 1, 0, 0),
            "null",
            List.of(),
            Map.of(),
            row(null, null, null),
            ""));
    rows.add(
        row(
            "",
            true,
            Byte.MAX_VALUE,
            Short.MAX_VALUE,
            Integer.MAX_VALUE,
            Long.MAX_VALUE,
            Float.NaN,
            Double.MAX_VALUE,
            BigDecimal.ZERO,
            "nan",
            " a ",
            " ab",
            new byte[] {-1, '\n', '"'},
            LocalDate.of(9999, 12, 31),
            Instant.parse("9999-12-31T23:59:59.999Z"),
            Instant.parse("9999-12-31T23:59:59.999999999Z"),
            LocalDateTime.of(9999, 12, 31, 23, 59, 59, 1),
            "\"\"",
            row((Object) null),
            Map.of(0, row(Double.NaN, Double.NEGATIVE_INFINITY, -0.0, null)),
            row(new byte[0], null, Collections.singletonMap("", null)),
            "\r"));
    rows.add(Collections.nCopies(rows.get(0).size(), null));
    Supplier<String> text =
        () ->
            TEXTS.get(random.nextInt(TEXTS.size()))
                + (random.nextBoolean() ? "" : TEXTS.get(random.nextInt(TEXTS.size())));
    Supplier<Instant> time =
        () -> Instant.ofEpochMilli(random.nextLong(-3_000_000_000_000L, 3_000_000_000_000L));
    Supplier<Double> number =
        () ->
            random.nextBoolean()
                ? Double.longBitsToDouble(random.nextLong())
                : random.nextInt() / Math.pow(10, random.nextInt(-8, 14));
    for (int i = 0; i < 150; i++) {
      byte[] bytes = new byte[random.nextInt(12)];
      random.nextBytes(bytes);
      List<Object> values =
          row(
              text.get(),
              random.nextBoolean(),
              random.nextInt(-2, 3),
              (short) random.nextInt(),
              random.nextInt(),
              random.nextLong() >> random.nextInt(64),
              Float.intBitsToFloat(random.nextInt()),
              number.get(),
              new BigDecimal(new BigInteger(random.nextInt(120), random), 10),
              new BigDecimal(new BigInteger(170, random).negate(), 18),
              TEXTS.get(i % TEXTS.size()).replace("line", ""),
              "a,\"",
              bytes,
              LocalDate.ofEpochDay(random.nextInt(-99_999, 99_999)),
              time.get(),
              time.get().plusNanos(random.nextInt(999_999)),
              LocalDateTime.ofInstant(time.get(), ZoneOffset.UTC),
              "{\"a\":[1,\"b\\n\"]}",
              row(text.get(), null, text.get()),
              Map.of(random.nextLong(), row(number.get())),
              row(bytes, time.get(), Map.of(text.get(), text.get())),
              text.get());
      values.set(random.nextInt(values.size()), null);
      rows.add(values);
    }
    return rows;
  }
}
