package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.collection.JavaConverters;

/** Random rows of every type, with the vendor's SDK on the other side. */
class TypePropertyTest extends SparkFixture {
  private static final List<String> ARROW_TYPES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "SMALLINT",
          "INT",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL(5,2)",
          "DECIMAL(18,0)",
          "DECIMAL(38,10)",
          "STRING",
          "VARCHAR(8)",
          "CHAR(3)",
          "JSON",
          "BINARY",
          "DATE",
          "DATETIME",
          "ARRAY<BIGINT>",
          "ARRAY<ARRAY<DATETIME>>",
          "MAP<STRING,ARRAY<DECIMAL(20,2)>>",
          "STRUCT<a:BOOLEAN,b:MAP<INT,STRUCT<c:BINARY,d:DATE>>,e:ARRAY<STRUCT<f:FLOAT,g:STRING>>>");
  private static final List<String> RECORD_TYPES =
      List.of(
          "TIMESTAMP",
          "TIMESTAMP_NTZ",
          "DECIMAL",
          "MAP<BIGINT,TIMESTAMP>",
          "ARRAY<STRUCT<t:TIMESTAMP_NTZ>>");

  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();

  @AfterEach
  void restoreTheJvmsDefaults() {
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
  }

  @ParameterizedTest
  @CsvSource({
    "1, arrow, UTC, en-US",
    "2, record, Asia/Shanghai, zh-CN",
    "3, arrow, Europe/Istanbul, tr-TR",
    "4, record, America/St_Johns, de-DE"
  })
  void valuesArriveUnchangedInBothDirections(
      long seed, String format, String jvmZone, String jvmLocale) throws Exception {
    List<String> types =
        format.equals("arrow")
            ? ARROW_TYPES
            : Stream.concat(ARROW_TYPES.stream(), RECORD_TYPES.stream()).toList();
    String columns =
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(Collectors.joining(", "));
    emulator.sql(
        "CREATE TABLE theirs ("
            + columns
            + "); CREATE TABLE ours LIKE theirs; CREATE TABLE copied LIKE theirs");
    RandomValues random = new RandomValues(seed);
    List<List<Object>> rows =
        Stream.generate(() -> types.stream().map(type -> random.next(McType.parse(type))).toList())
            .limit(300)
            .toList();
    VendorSdk sdk = new VendorSdk(emulator);
    sdk.write("theirs", rows);
    TimeZone.setDefault(TimeZone.getTimeZone(jvmZone));
    Locale.setDefault(Locale.forLanguageTag(jvmLocale));

    Dataset<Row> read = reader().load("theirs");
    List<Row> collected = read.collectAsList();
    append(spark.createDataFrame(collected, read.schema()).coalesce(1)).save("ours");
    append(read).save("copied");

    assertThat(emulator.requests(Operation.READ))
        .allMatch(request -> request.params().containsKey("arrow") == format.equals("arrow"));
    restoreTheJvmsDefaults();
    assertThat(comparable(collected)).isEqualTo(comparable(rows));
    assertThat(comparable(sdk.read("ours"))).isEqualTo(comparable(rows));
    assertThat(comparable(sdk.read("copied"))).isEqualTo(comparable(rows));
  }

  /** Java collections throughout, with bytes as text. */
  @SuppressWarnings("deprecation")
  private static Object comparable(Object value) {
    if (value instanceof Row struct) {
      return comparable(struct.toSeq());
    } else if (value instanceof scala.collection.Seq<?> elements) {
      return comparable(ScalaCollections.toJava(elements));
    } else if (value instanceof scala.collection.Map<?, ?> entries) {
      return comparable(JavaConverters.mapAsJavaMap(entries));
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(TypePropertyTest::comparable).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<Object, Object> copy = new HashMap<>();
      entries.forEach((key, each) -> copy.put(key, comparable(each)));
      return copy;
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
  }
}
