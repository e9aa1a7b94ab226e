package io.maxcompute.connector.it;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.EmulatorExtension;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.Script;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What one engine writes, the other reads, for every type and in both wire formats. */
class RoundTripIT {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private record Sample(String type, Object low, Object high, Object other) {}

  private static final BigDecimal WIDEST = new BigDecimal("9".repeat(20) + "." + "9".repeat(18));

  private static final List<Sample> ARROW_TYPES =
      List.of(
          new Sample("BOOLEAN", false, true, true),
          new Sample("TINYINT", Byte.MIN_VALUE, Byte.MAX_VALUE, (byte) 0),
          new Sample("SMALLINT", Short.MIN_VALUE, Short.MAX_VALUE, (short) 0),
          new Sample("INT", Integer.MIN_VALUE, Integer.MAX_VALUE, 0),
          new Sample("BIGINT", -Long.MAX_VALUE, Long.MAX_VALUE, 0L),
          new Sample("FLOAT", Float.MIN_VALUE, Float.POSITIVE_INFINITY, Float.NaN),
          new Sample("DOUBLE", -0.0, Double.MAX_VALUE, Double.NaN),
          new Sample(
              "DECIMAL(5,2)",
              new BigDecimal("-999.99"),
              new BigDecimal("999.99"),
              new BigDecimal("0.10")),
          new Sample("DECIMAL(38,18)", WIDEST.negate(), WIDEST, new BigDecimal("1E-18")),
          new Sample("STRING", "", "東京 😀\0\r\n", "x".repeat(70_000)),
          new Sample("VARCHAR(3)", "", "東京都", "a "),
          new Sample("CHAR(3)", "   ", "東京都", "a  "),
          new Sample("JSON", "{\"a\":\"b\"}", "[1,null]", "\"text\""),
          new Sample("BINARY", new byte[0], new byte[] {0, -1, -128}, new byte[] {1}),
          new Sample(
              "DATE",
              LocalDate.of(1, 1, 1),
              LocalDate.of(9999, 12, 31),
              LocalDate.of(1582, 10, 10)),
          new Sample(
              "DATETIME",
              Instant.parse("0001-01-01T00:00:00Z"),
              Instant.parse("9999-12-31T00:00:00.999Z"),
              Instant.parse("1969-12-31T23:59:59.999Z")),
          new Sample("ARRAY<INT>", List.of(), row(1, null), row((Object) null)),
          new Sample(
              "MAP<STRING,BIGINT>", Map.of(), Map.of("k", 1L), Collections.singletonMap("k", null)),
          new Sample("STRUCT<a:INT,b:STRING>", row(null, null), row(1, "x"), row(null, "")),
          new Sample(
              "ARRAY<STRUCT<m:MAP<INT,ARRAY<DATE>>>>",
              row((Object) null),
              row(row(Map.of(1, row(LocalDate.EPOCH, null)))),
              row(row((Object) null))));

  /** Spark holds microseconds. */
  private static final List<Sample> RECORD_TYPES =
      List.of(
          new Sample("DECIMAL", WIDEST.negate(), WIDEST, new BigDecimal("1E-18")),
          new Sample(
              "TIMESTAMP",
              Instant.parse("0001-01-01T00:00:00Z"),
              Instant.parse("9999-12-31T23:59:59.999999Z"),
              Instant.parse("1969-12-31T23:59:59.999999Z")),
          new Sample(
              "TIMESTAMP_NTZ",
              LocalDateTime.parse("0001-01-01T00:00:00"),
              LocalDateTime.parse("9999-12-31T23:59:59.999999"),
              LocalDateTime.parse("1900-01-01T00:00:00.012")));

  @ParameterizedTest(name = "{0} to {1}, Arrow: {2}")
  @CsvSource({
    "SPARK_3_5, FLINK_2, true",
    "SPARK_3_5, FLINK_1_20, false",
    "SPARK_4, FLINK_1_20, true",
    "SPARK_4, FLINK_2, false",
    "FLINK_1_20, SPARK_3_5, true",
    "FLINK_1_20, SPARK_4, false",
    "FLINK_2, SPARK_4, true",
    "FLINK_2, SPARK_3_5, false"
  })
  void everyValueArrivesUnchanged(Engine writer, Engine reader, boolean arrow) {
    List<Sample> samples = new ArrayList<>(ARROW_TYPES);
    samples.addAll(arrow ? List.of() : RECORD_TYPES);
    String columns =
        IntStream.range(0, samples.size())
            .mapToObj(i -> "c" + i + " " + samples.get(i).type)
            .collect(joining(", ", "(", ")"));
    List<List<Object>> rows =
        List.of(
            samples.stream().map(Sample::low).toList(),
            samples.stream().map(Sample::high).toList(),
            samples.stream().map(Sample::other).toList(),
            Collections.nCopies(samples.size(), null));
    emulator.sql("CREATE TABLE original " + columns + "; CREATE TABLE shared " + columns);
    emulator.insert("original", rows);

    LocalEngines.of(writer)
        .execute(Script.of(emulator.options(), "INSERT INTO shared SELECT * FROM original"));
    List<List<Object>> read =
        LocalEngines.of(reader).query(Script.of(emulator.options(), "SELECT * FROM shared"));

    assertThat(comparable(emulator.rows("shared")))
        .containsExactlyInAnyOrderElementsOf(comparable(rows));
    assertThat(comparable(read)).containsExactlyInAnyOrderElementsOf(comparable(rows));
    assertThat(emulator.requests(Operation.READ, Operation.WRITE_BLOCK))
        .isNotEmpty()
        .allMatch(request -> request.params().containsKey("arrow") == arrow);
  }

  private static List<List<Object>> comparable(List<List<Object>> rows) {
    return rows.stream().map(row -> row.stream().map(RoundTripIT::comparable).toList()).toList();
  }

  private static Object comparable(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros();
    }
    return value instanceof byte[] bytes ? "bytes " + HexFormat.of().formatHex(bytes) : value;
  }
}
