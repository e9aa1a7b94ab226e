package io.maxcompute.connector.common.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueRulesTest {
  private static final int MAX_FIELD_SIZE = 8 << 20;

  private static BatchBuilder builder(String type) {
    return new BatchBuilder(List.of(new Column("c", McType.parse(type))), MAX_FIELD_SIZE);
  }

  private static Vector written(String type, Object value) {
    BatchBuilder builder = builder(type);
    builder.column(0).writeObject(value);
    builder.endRow();
    return builder.batch().column(0);
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        arguments("tinyint", 128, "128 in column c (TINYINT): it must be -128 to 127"),
        arguments("smallint", -32_769, "-32769 in column c"),
        arguments("int", 1L << 31, "2147483648 in column c"),
        arguments("bigint", Long.MIN_VALUE, "-9223372036854775808 in column c"),
        arguments(
            "decimal(5,2)",
            "1000.00",
            "1000.00 in column c (DECIMAL(5,2)): it has more than 3 digits before"),
        arguments("decimal(5,2)", "0.001", "more than 2 digits after"),
        arguments("decimal(5,2)", "1e999999999", "digits before"),
        arguments("decimal(5,2)", "1e-999999999", "digits after"),
        arguments(
            "decimal(5,2)", "nan", "'nan' in column c (DECIMAL(5,2)): it is not a decimal number"),
        arguments("decimal(5,2)", "-", "not a decimal number"),
        arguments("decimal", "1e36", "more than 36 digits before"),
        arguments("varchar(2)", "東京都", "'東京都' in column c (VARCHAR(2)): it has 3 characters"),
        arguments("char(1)", "a ", "it has 2 characters"),
        arguments("string", "a\uD83Db", "surrogate"),
        arguments("string", new byte[9 << 20], "it has 9437184 bytes, and the limit is 8388608"),
        arguments("date", LocalDate.of(10_000, 1, 1), "+10000-01-01 in column c"),
        arguments("date", LocalDate.of(0, 12, 31), "the year must be"),
        arguments("datetime", Instant.parse("+10000-01-02T00:00:00Z"), "the year must be"),
        arguments("timestamp", Instant.MIN, "the year must be"),
        arguments("timestamp_ntz", LocalDateTime.of(10_000, 1, 1, 0, 0), "the year must be"),
        arguments("map<string,int>", Collections.singletonMap(null, 1), "NULL in column c.key"),
        arguments("array<struct<n:tinyint>>", List.of(List.of(300)), "300 in column c.element.n"),
        arguments("int", "1", "cannot take this String"),
        arguments("geography", "POINT", "(geography)"));
  }

  @ParameterizedTest(name = "{0}: {2}")
  @MethodSource("refused")
  void aValueThatDoesNotFitIsRefusedBriefly(String type, Object value, String message) {
    assertThatThrownBy(() -> written(type, value))
        .isInstanceOf(BadValueException.class)
        .hasMessageContaining(message)
        .message()
        .hasSizeLessThan(300);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " ",
        "abc",
        "{a:1}",
        "{'a':1}",
        "[1,]",
        "[1",
        "1 2",
        "NaN",
        "TRUE",
        "01",
        "\"a\nb\"",
        "\"\\x\""
      })
  void invalidJsonIsRefused(String text) {
    assertThatThrownBy(() -> written("json", text)).hasMessageContaining("not valid JSON");
  }

  static Stream<Arguments> accepted() {
    Instant endInNewYork = Instant.parse("9999-12-31T23:59:59-05:00");
    return Stream.of(
        arguments(
            "json",
            " {\"a\": [1e400, null, \"\\u00e9\"]} ",
            " {\"a\": [1e400, null, \"\\u00e9\"]} "),
        arguments("varchar(2)", "😀😀", "😀😀"),
        arguments("decimal(5,2)", "+1.5000", new BigDecimal("1.50")),
        arguments("decimal(5,2)", "1E2", new BigDecimal("100.00")),
        arguments("decimal(2,2)", "0e99", new BigDecimal("0.00")),
        arguments("decimal", "-inf", "-inf"),
        arguments(
            "datetime",
            Instant.parse("1969-12-31T23:59:59.999999999Z"),
            Instant.parse("1969-12-31T23:59:59.999Z")),
        arguments("datetime", endInNewYork, endInNewYork),
        arguments("geography", null, null));
  }

  @ParameterizedTest
  @MethodSource("accepted")
  void aValueThatFitsIsKept(String type, Object value, Object expected) {
    assertThat(written(type, value).get(0)).isEqualTo(expected);
  }

  @Test
  void microsecondsAreFlooredBefore1970() {
    assertThat(written("timestamp", Instant.parse("1969-12-31T23:59:59.999999999Z")).getMicros(0))
        .isEqualTo(-1);
    BatchBuilder builder = builder("datetime");
    builder.column(0).writeMicros(-1);
    assertThat(builder.batch().column(0).getMicros(0)).isEqualTo(-1000);
  }

  @Test
  void aDoubleGoesIntoAFloatOnlyUnchanged() {
    BatchBuilder builder = builder("float");
    assertThatThrownBy(() -> builder.column(0).writeDouble(0.1))
        .isInstanceOf(BadValueException.class);
    builder.column(0).writeDouble(0.5);
    assertThat(builder.batch().column(0).getFloat(0)).isEqualTo(0.5f);
  }

  @Test
  void aWideDecimalReadsExactlyOrFailsByName() {
    assertThat(written("decimal", "0.000000000000000001").getDecimal(0, 38, 18)).isEqualTo("1E-18");
    for (String text : List.of("1".repeat(30) + "." + "2".repeat(18), "nan")) {
      Vector vector = written("decimal", text);
      assertThat(vector.getString(0)).isEqualTo(text);
      assertThatThrownBy(() -> vector.getDecimal(0, 38, 18))
          .hasMessageContainingAll(text, "column c", "DECIMAL(38,18)");
    }
  }

  @Test
  void aNotNullColumnMustBeWritten() {
    BatchBuilder builder = new BatchBuilder(List.of(new Column("id", McType.INT, false, null)), 1);
    assertThatThrownBy(builder.column(0)::writeNull)
        .hasMessage("Bad value NULL in column id (INT): the column is NOT NULL.");
    assertThatThrownBy(builder::endRow).isInstanceOf(BadValueException.class);
  }

  @Test
  void aRowIsLimitedTo200Megabytes() {
    assertThatThrownBy(
            () -> written("array<binary>", Collections.nCopies(26, new byte[MAX_FIELD_SIZE])))
        .hasMessageContainingAll("c.element", "200 MB");
  }
}
