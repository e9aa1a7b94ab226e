package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypesTest extends SparkFixture {
  private void create(String columns) {
    emulator.sql("CREATE TABLE x (" + columns + ")");
  }

  @Test
  void oldDatetimesDoNotDriftInShanghai() {
    create("at DATETIME");
    spark.conf().set("spark.sql.session.timeZone", "Asia/Shanghai");
    append(
            values(
                    "at",
                    "(TIMESTAMP'1900-01-01 00:00:00'), (TIMESTAMP'1927-12-31 12:00:00'), (TIMESTAMP'1969-12-31 23:59:59.999')")
                .coalesce(1))
        .save("x");

    assertThat(stored("x"))
        .containsExactly(
            "1899-12-31T15:54:17Z", "1927-12-31T04:00:00Z", "1969-12-31T15:59:59.999Z");
    assertThat(lines(reader().load("x").selectExpr("string(at)")))
        .containsExactly("1900-01-01 00:00:00", "1927-12-31 12:00:00", "1969-12-31 23:59:59.999");
  }

  @Test
  void floorsNanosecondsAndFindsTheValueThatItShows() {
    create("at TIMESTAMP");
    emulator.insert(
        "x",
        Stream.of(
                "2024-01-01T00:00:00.000000001Z",
                "2024-01-01T00:00:00.012Z",
                "1969-12-31T23:59:59.999999999Z")
            .map(text -> row(Instant.parse(text)))
            .toList());
    Dataset<Row> data = reader().load("x");

    assertThat(lines(data))
        .containsExactly(
            "2024-01-01T00:00:00Z", "2024-01-01T00:00:00.012Z", "1969-12-31T23:59:59.999999Z");
    assertThat(
            data.where(
                    "at IN (TIMESTAMP'2024-01-01 00:00:00', TIMESTAMP'1969-12-31 23:59:59.999999')")
                .count())
        .isEqualTo(2);
  }

  @Test
  void aDecimalWithoutParametersIsExactOrAnError() {
    emulator.sql("CREATE TABLE x (d DECIMAL) PARTITIONED BY (kind STRING)");
    String wide = "123456789012345678901234567890.123456789012345678";
    emulator.insert("x", "kind=small", List.of(row(new BigDecimal("1e-18"))));
    emulator.insert("x", "kind=wide", List.of(row(new BigDecimal(wide))));
    emulator.insert("x", "kind=nan", List.of(row("nan")));
    Dataset<Row> data = reader().load("x");

    assertThat(data.where("kind = 'small'").first().getDecimal(0))
        .isEqualTo(new BigDecimal("1e-18"));
    assertFailure(() -> data.where("kind = 'wide'").collect())
        .contains("column d", wide, "as a string");
    assertFailure(() -> data.where("kind = 'nan'").collect()).contains("column d", "nan");
    Dataset<Row> text = reader().schema("d STRING").load("x");
    assertThat(lines(text)).containsExactlyInAnyOrder("0.000000000000000001", wide, "nan");

    append(text).option("partition", "kind=copy").save("x");
    assertThat(emulator.rows("x", "kind=copy")).contains(row(new BigDecimal(wide)), row("nan"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      DECIMAL(5,2) | 1000.00 | 1000.00
      DECIMAL(5,2) | 1.005 | 1.005
      INT | 2147483648L | 2147483648
      INT | 1.5D | 1.5
      BIGINT | -9223372036854775808L | -9223372036854775808
      FLOAT | 0.1D | 0.1
      DOUBLE | 9007199254740993L | 9007199254740993
      VARCHAR(2) | 'abc' | 'abc'
      JSON | '{oops' | '{oops'
      DATE | DATE'+10000-01-01' | +10000-01-01
      TIMESTAMP | TIMESTAMP'+290000-01-01' | +290000-01-01
      BIGINT NOT NULL | NULL | NULL
      STRING | repeat('x', 9437184) | 9437184 bytes
      """)
  void refusesAValueThatDoesNotFit(String type, String value, String shown) {
    create("c " + type);

    assertFailure(() -> append(spark.sql("SELECT " + value + " AS c")).save("x"))
        .contains("in column c", shown);
    assertThat(stored("x")).isEmpty();
  }

  @Test
  void convertsNumbersThatStayTheSame() {
    create("a BIGINT, b DOUBLE, c DECIMAL(10,2), d TINYINT, e DECIMAL(30,4), f STRING");
    append(values("a, b, c, d, e, f", "(1, 0.1, 2.5D, 7.0, 3, NULL)")).save("x");

    assertThat(stored("x")).containsExactly("1,0.1,2.50,7,3.0000,null");
    assertThat(lines(reader().schema("d BIGINT, c DECIMAL(20,3), e STRING").load("x")))
        .containsExactly("7,2.500,3.0000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrow", "record"})
  void nestedNullsAndJsonStayDistinct(String format) {
    create("a ARRAY<INT>, m MAP<STRING,INT>, s STRUCT<x:INT,y:STRING>, j JSON");
    Dataset<Row> given =
        values(
                "a, m, s, j",
                "(array(1, NULL), map('k', int(NULL)), named_struct('x', int(NULL), 'y', string(NULL)), '{\"a\":\"b\"}'),"
                    + " (array(), map(), NULL, NULL), (NULL, NULL, NULL, '\"text\"')")
            .coalesce(1);
    append(given).option("tunnel.format", format).save("x");

    assertThat(stored("x"))
        .containsExactly(
            "[1, null],{k=null},[null, null],{\"a\":\"b\"}",
            "[],{},null,null",
            "null,null,null,\"text\"");
    assertThat(reader().option("tunnel.format", format).load("x").collectAsList())
        .isEqualTo(given.collectAsList());
  }

  @Test
  void structFieldsMatchByName() {
    create("s ARRAY<STRUCT<x:INT,y:INT>>");
    append(values("s", "(array(named_struct('Y', 2, 'x', 1)))")).save("x");

    assertThat(stored("x")).containsExactly("[[1, 2]]");
    assertThat(lines(reader().schema("s ARRAY<STRUCT<Y:BIGINT>>").load("x").selectExpr("s[0].Y")))
        .containsExactly("2");
    assertThat(sql("SELECT s[0].y FROM mc.demo.x")).containsExactly("2");
    assertFailure(() -> append(values("s", "(array(named_struct('x', 1)))")).save("x"))
        .contains("[s.element.y]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrow", "record"})
  void stringsKeepAnyBytes(String format) {
    create("s STRING, a ARRAY<STRING>");
    append(spark.sql("SELECT string(X'FF00C080EDA080') AS s, array(string(X'FE')) AS a"))
        .option("tunnel.format", format)
        .save("x");

    assertThat((byte[]) emulator.rows("x").get(0).get(0)).asHexString().isEqualTo("FF00C080EDA080");
    assertThat(
            lines(
                reader()
                    .option("tunnel.format", format)
                    .load("x")
                    .selectExpr("hex(s)", "hex(a[0])")))
        .containsExactly("FF00C080EDA080,FE");
  }

  @Test
  void anUnsupportedColumnFailsOnlyTheQueriesThatUseIt() {
    create("id BIGINT, span STRING");
    emulator.insert("x", List.of(row(1, null)));
    // The emulator stores no such type, so only the table's description has it.
    String described =
        """
        <Table><Type>MANAGED_TABLE</Type><Schema>{"partitionKeys": [], "columns":
        [{"name": "id", "type": "bigint"}, {"name": "span", "type": "geography"}]}</Schema></Table>""";
    emulator.faults().on(Operation.GET_TABLE).inject(Fault.response(200, described));

    assertThat(sql("SELECT id FROM mc.demo.x")).containsExactly("1");
    assertFailure(() -> sql("SELECT * FROM mc.demo.x")).contains("column span", "not supported");
  }
}
