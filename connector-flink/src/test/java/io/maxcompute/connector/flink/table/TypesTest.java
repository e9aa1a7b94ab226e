package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.FlinkTest;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypesTest extends FlinkTest {
  private static final String ARROW_COLUMNS =
      "id BIGINT, b BOOLEAN, i8 TINYINT, i16 SMALLINT, i32 INT, i64 BIGINT, f FLOAT, d DOUBLE, small DECIMAL(18,4), large DECIMAL(38,10),"
          + " s STRING, vc VARCHAR(5), c CHAR(3), j JSON, bin BINARY, dt DATE, at DATETIME, ints ARRAY<INT>, bins ARRAY<BINARY>,"
          + " m MAP<STRING,BIGINT>, st STRUCT<x:INT,y:STRING>, deep ARRAY<STRUCT<k:MAP<INT,ARRAY<DECIMAL(5,2)>>,t:DATETIME>>";

  private static List<List<Object>> extremes() {
    Map<String, Long> nullValue = Collections.singletonMap("k", null);
    return List.of(
        row(
            1L,
            false,
            Byte.MIN_VALUE,
            Short.MIN_VALUE,
            Integer.MIN_VALUE,
            -Long.MAX_VALUE,
            -0.0f,
            Double.MIN_VALUE,
            new BigDecimal("-99999999999999.9999"),
            new BigDecimal("-9999999999999999999999999999.9999999999"),
            "",
            "",
            "a  ",
            "null",
            new byte[0],
            LocalDate.of(1, 1, 1),
            Instant.parse("1899-12-31T15:54:17Z"),
            List.of(),
            List.of(),
            Map.of(),
            row(null, null),
            List.of()),
        row(
            2L,
            true,
            Byte.MAX_VALUE,
            Short.MAX_VALUE,
            Integer.MAX_VALUE,
            Long.MAX_VALUE,
            Float.NaN,
            Double.NEGATIVE_INFINITY,
            new BigDecimal("0.0001"),
            new BigDecimal("0.0000000001"),
            new byte[] {(byte) 0xff, 0, 'a'},
            "東京😀ab",
            "東京😀",
            "{\"a\":\"b\"}",
            new byte[] {0, -1},
            LocalDate.of(9999, 12, 31),
            Instant.parse("1969-12-31T23:59:59.999Z"),
            row(1, null),
            row(new byte[] {1}, null, new byte[] {2, 3}),
            nullValue,
            row(7, "y"),
            row(null, row(Map.of(1, row(new BigDecimal("1.50"), null)), Instant.EPOCH))),
        row(Stream.concat(Stream.of(3L), Stream.generate(() -> null).limit(21)).toArray()));
  }

  /**
   * A shuffle hands the sink binary rows; a chain hands it the source's views, or copies of them.
   */
  @ParameterizedTest
  @CsvSource({"arrow, batch, 1", "record, batch, 2", "arrow, streaming, 1"})
  void everyTypeComesThroughUnchanged(String format, String mode, int sinkParallelism) {
    emulator.sql("CREATE TABLE a (" + ARROW_COLUMNS + "); CREATE TABLE b (" + ARROW_COLUMNS + ")");
    emulator.insert("a", extremes());
    String hint = "/*+ OPTIONS('tunnel.format' = '%s', '%s.parallelism' = '%d') */";

    run(
        sql(cluster().environment(1, "execution.runtime-mode", mode)),
        "INSERT INTO b %s SELECT * FROM a %s"
            .formatted(
                hint.formatted(format, "sink", sinkParallelism),
                hint.formatted(format, "scan", 1)));

    assertThat(
            emulator.rows("b").stream()
                .sorted(Comparator.comparing(values -> (Long) values.get(0)))
                .map(TypesTest::text))
        .hasSize(3)
        .containsExactlyElementsOf(emulator.rows("a").stream().map(TypesTest::text).toList());
  }

  @Test
  void sqlSeesTheValuesThemselves() {
    emulator.sql("CREATE TABLE a (" + ARROW_COLUMNS + ")");
    emulator.insert("a", extremes());
    assertThat(
            query(
                sql(cluster().environment(1)),
                "SELECT i8, i64, small, `large`, vc, j, dt, `at`, ints, bins[3], m['k'], CARDINALITY(m), st.y, deep[2].k[1][1] FROM a"))
        .containsExactly(
            "-128, -9223372036854775807, -99999999999999.9999, -9999999999999999999999999999.9999999999, , null, 0001-01-01,"
                + " 1899-12-31T15:54:17Z, [], null, null, 0, null, null",
            "127, 9223372036854775807, 0.0001, 1E-10, 東京😀ab, {\"a\":\"b\"}, 9999-12-31, 1969-12-31T23:59:59.999Z, [1, null], [2, 3],"
                + " null, 1, y, 1.50",
            String.join(", ", Collections.nCopies(14, "null")));
  }

  @Test
  void aMapIsSearchedByTheValueOfAKeyOfAnyType() {
    emulator.sql(
        "CREATE TABLE a (k BINARY, b MAP<BINARY,INT>, n MAP<DECIMAL(5,2),INT>, s MAP<STRING,INT>)");
    emulator.insert(
        "a",
        List.of(
            row(
                new byte[] {1},
                Map.of(new byte[] {1}, 1),
                Map.of(new BigDecimal("1.50"), 2),
                Map.of("k", 3))));

    assertThat(
            query(
                sql(cluster().environment(1, "pipeline.object-reuse", "true")),
                "SELECT b[k], n[CAST(1.5 AS DECIMAL(5, 2))], s['k'] FROM a"))
        .containsExactly("1, 2, 3");
  }

  @Test
  void oldTimesAndFractionsSurviveInShanghai() {
    emulator.sql("CREATE TABLE times (a DATETIME, b TIMESTAMP, c TIMESTAMP_NTZ)");
    TableEnvironment tables = sql(batch(1));
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Shanghai"));
    tables.executeSql(
        "CREATE TEMPORARY TABLE wall (a TIMESTAMP(3), b TIMESTAMP(9), c TIMESTAMP(9))"
            + connector("table", "times"));
    List<Row> written =
        Stream.of(
                "1900-01-01T00:00:00 2024-01-01T00:00:00.000000001",
                "1927-12-31T12:00:00 2024-01-01T00:00:00.012",
                "1969-12-31T23:59:59.999 1969-12-31T23:59:59.999999999")
            .map(pair -> pair.split(" "))
            .map(
                pair ->
                    Row.of(
                        LocalDateTime.parse(pair[0]),
                        LocalDateTime.parse(pair[1]),
                        LocalDateTime.parse(pair[1])))
            .toList();
    StreamExecutionEnvironment env = batch(1);
    env.fromSequence(0, 2)
        .sinkTo(
            sink("times")
                .rowType(
                    (RowType)
                        tables
                            .from("wall")
                            .getResolvedSchema()
                            .toPhysicalRowDataType()
                            .getLogicalType())
                .timeZone(ZoneId.of("Asia/Shanghai"))
                .build(
                    index ->
                        GenericRowData.of(
                            IntStream.range(0, 3)
                                .mapToObj(
                                    i ->
                                        TimestampData.fromLocalDateTime(
                                            written.get(index.intValue()).getFieldAs(i)))
                                .toArray())));
    start(env).awaitEnd();

    assertThat(emulator.rows("times").get(0))
        .containsExactly(
            Instant.parse("1899-12-31T15:54:17Z"),
            Instant.parse("2023-12-31T16:00:00.000000001Z"),
            LocalDateTime.parse("2024-01-01T00:00:00.000000001"));
    assertThat(collect(tables, "SELECT * FROM wall")).isEqualTo(written);
    assertThat(query(tables, "SELECT b, c FROM times"))
        .contains("1969-12-31T15:59:59.999999999Z, 1969-12-31T23:59:59.999999999");
  }

  @Test
  void aTimeThatTheZoneSkipsIsRefused() {
    emulator.sql("CREATE TABLE times (a DATETIME)");
    TableEnvironment tables = sql(batch(1));
    tables.getConfig().setLocalTimeZone(ZoneId.of("Europe/Istanbul"));
    tables.executeSql("CREATE TEMPORARY TABLE wall (a TIMESTAMP(3))" + connector("table", "times"));
    assertThat(
            failure(() -> run(tables, "INSERT INTO wall VALUES (TIMESTAMP '2011-03-28 03:59:27')")))
        .contains("2011-03-28T03:59:27 in column a", "Europe/Istanbul");
  }

  @Test
  void aDeclaredTypeMayWidenReorderAndFloor() {
    emulator.sql(
        "CREATE TABLE a (i TINYINT, f FLOAT, n DECIMAL(5,2), wide DECIMAL, ts TIMESTAMP_NTZ, st STRUCT<x:INT,y:STRING>)");
    String wide = "123456789012345678901234567890.123456789012345678";
    emulator.insert(
        "a",
        List.of(
            row(
                -1,
                0.5f,
                new BigDecimal("1.25"),
                new BigDecimal(wide),
                LocalDateTime.parse("1969-12-31T23:59:59.999999999"),
                row(1, "y"))));
    TableEnvironment tables = sql(batch(1));
    tables.executeSql(
        "CREATE TEMPORARY TABLE x (i BIGINT, f DOUBLE, n DECIMAL(10,4), wide STRING, ts TIMESTAMP(3), st ROW<Y STRING, x BIGINT>)"
            + connector("table", "a"));

    assertThat(query(tables, "SELECT * FROM x"))
        .containsExactly("-1, 0.5, 1.2500, " + wide + ", 1969-12-31T23:59:59.999, +I[y, 1]");
    assertThat(failure(() -> query(tables, "SELECT wide FROM a")))
        .contains("column wide", "Declare the column as a string");
  }

  private static String text(Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(TypesTest::text).toList().toString();
    }
    return value instanceof byte[] bytes
        ? "0x" + HexFormat.of().formatHex(bytes)
        : value == null ? "NULL" : "'" + value + "'";
  }
}
