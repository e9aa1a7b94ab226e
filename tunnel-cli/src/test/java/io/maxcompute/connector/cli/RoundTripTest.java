package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Download, then upload, gives the same table. */
class RoundTripTest extends CommandTest {
  private final TimeZone machineZone = TimeZone.getDefault();
  private final Locale machineLocale = Locale.getDefault();

  @AfterEach
  void restoreMachine() {
    TimeZone.setDefault(machineZone);
    Locale.setDefault(machineLocale);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-h true -cf true",
        "-fd || -rd |~| -ni NULL",
        "-fd - -ni 0 -tz America/New_York",
        "-fd \\u0020 -rd \\r\\n -tz Asia/Shanghai",
        "-fd ， --quote ' --escape \\",
        "--format text",
        "--format text -fd : -ni null -rd ;;",
        "-c UTF-16 -h true --binary-format hex",
        "-c gb18030 --binary-format base64",
        "-c ignore -cp false"
      })
  void everyTypeSurvives(String flags) {
    Locale.setDefault(Locale.GERMANY);
    twins(EveryType.COLUMNS, EveryType.rows(new Random(flags.hashCode())));
    succeeds("download source out " + flags);
    succeeds("upload out twin -bs 16KB --skip-empty false " + flags);
    assertSameRows();
  }

  @Test
  void everyTypeSurvivesAnUnload() {
    twins(EveryType.COLUMNS, EveryType.rows(new Random(1)));
    succeeds("unload source out --header --compress gzip");
    succeeds("upload out twin --header --compress gzip --skip-empty false");
    assertSameRows();
  }

  @Test
  void fieldsAreQuotedOnlyWhereTheyMustBe() throws IOException {
    Instant time = Instant.parse("2024-01-01T00:00:00.123Z");
    twins(
        "v STRING, d DOUBLE, t DATETIME",
        List.of(
            row("a,b", 1e-30, time),
            row("x\ny", 100.0, null),
            row("", 1.5e10, null),
            row(null, -0.0, null),
            row(" plain ", 0.00001, time.minusMillis(123))));
    succeeds("download source out -tz UTC");
    assertThat(read("out"))
        .isEqualTo(
            "\"a,b\",1.0E-30,2024-01-01 00:00:00.123\n\"x\ny\",100.0,\n\"\",15000000000.0,\n,-0.0,\n plain ,0.00001,2024-01-01 00:00:00\n");
    assertThat(succeeds("download source - -cn d -e true").out())
        .isEqualTo("1.0E-30\n100.0\n1.5E10\n-0.0\n1.0E-5\n");

    succeeds("download source again");
    succeeds("upload again twin");
    assertSameRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-cf true", "-fd ||", "--escape \\ -ni NULL"})
  void rowWhoseEveryFieldNeedsQuotesKeepsItsEmptyString(String flags) {
    twins(
        "a STRING, b STRING, c STRING",
        EveryType.TEXTS.stream()
            .flatMap(text -> Stream.of(row(text, "", "\""), row("NULL", "\n", text)))
            .toList());
    succeeds("download source out " + flags);
    succeeds("upload out twin " + flags);
    assertSameRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"download source out", "unload source out -t 1"})
  void exportNamesTheFlagsThatLoadItsDoubtfulRowsBack(String export) {
    twins("a STRING, b INT", List.of(row("Total", 1), row("", 2)));
    assertThat(succeeds(export).err()).doesNotContain("--skip");
    emulator.insert("source", List.of(row(null, null), row(null, null), row("Total", 3)));
    assertThat(succeeds(export.replace("out", "more")).err())
        .containsOnlyOnce("--skip-empty false")
        .containsOnlyOnce("--skip-totals false");
    succeeds("upload more twin --skip-empty false --skip-totals false");
    assertSameRows();
  }

  @Test
  void downloadNamesTheFlagThatLoadsAFootnoteBack() {
    twins("a STRING, b INT", List.of(row("x", 1), row("Note: y", null)));
    assertThat(succeeds("download source out").err()).containsOnlyOnce("--skip-footnotes false");
  }

  @Test
  void downloadPrintsADecimalAsOdpscmdDoesAndAnUnloadWithItsScale() throws IOException {
    twins(
        "a DECIMAL(9,2), b DECIMAL(9,0), c ARRAY<DECIMAL(3,1)>",
        List.of(
            row(new BigDecimal("1.50"), new BigDecimal("100"), row(BigDecimal.TEN)),
            row(new BigDecimal("-200.00"), BigDecimal.ZERO, null),
            row(BigDecimal.ZERO, null, null)));
    assertThat(succeeds("download source - -cf false").out())
        .isEqualTo("1.5,100,[\"10\"]\n-200,0,\n0,,\n");
    succeeds("unload source out -t 1");
    assertThat(read("out/unload_0_1.csv")).isEqualTo("1.50,100,[10.0]\n-200.00,0,\n0.00,,\n");
  }

  @Test
  void containersPrintAsJson() {
    twins(
        "a ARRAY<INT>, s STRUCT<x:BOOLEAN,y:MAP<INT,STRING>>",
        List.of(row(row(1, null), row(true, Map.of(7, "")))));
    assertThat(succeeds("download source - -cf false -fd |").out())
        .isEqualTo("[\"1\",null]|{\"x\":\"true\",\"y\":{\"7\":\"\"}}\n");
    succeeds("unload source out --format text");
    assertThat(home.resolve("out/unload_0_1.txt"))
        .hasContent("[1,null]\t{\"x\":true,\"y\":{\"7\":\"\"}}\n");
  }

  @Test
  void singleColumnKeepsNullAndTheEmptyString() {
    twins("v STRING", List.of(row((Object) null), row(""), row(" "), row((Object) null)));
    assertThat(succeeds("download source out -h true").err()).contains("--skip-empty false");
    assertThat(fails("upload out twin -h true")).contains("--skip-empty false");
    succeeds("upload out twin -h true --skip-empty false");
    assertSameRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"a,b", "a\nb", "a\r", ""})
  void rawFormFailsOnAValueThatItCannotRepresent(String value) {
    emulator.insert("t", List.of(row(1, value)));
    assertThat(fails("download t out -cf false")).contains("column v", "-cf false");
    assertThat(home.resolve("out")).doesNotExist();
  }

  @Test
  void bytesThatAreNotTextNeedAFlag() {
    twins("v STRING", List.of(row((Object) new byte[] {(byte) 0xFF, (byte) 0xFE, 'a', 0})));
    assertThat(fails("download source out")).contains("column v", "-c ignore");
    succeeds("download source out -c ignore");
    succeeds("upload out twin -c ignore");
    assertSameRows();

    emulator.sql("CREATE TABLE b (v BINARY)");
    emulator.insert("t", List.of(row(1, "😀")));
    assertThat(fails("download t out -c gbk")).contains("column v", "GBK lacks");
    assertThat(fails("download b out -c gbk")).contains("--binary-format");
    assertThat(fails("upload out b -c gbk")).contains("--binary-format");
  }

  @Test
  void oldTimesDoNotDrift() throws IOException {
    emulator.sql("CREATE TABLE d (t DATETIME)");
    String text = "1900-01-01 00:00:00\n1927-12-31 12:00:00\n1969-12-31 23:59:59.999\n";
    write("a", text);
    succeeds("upload a d -tz Asia/Shanghai");
    assertThat(rows("d"))
        .containsExactly(
            "[1899-12-31T15:54:17Z]", "[1927-12-31T04:00:00Z]", "[1969-12-31T15:59:59.999Z]");
    assertThat(succeeds("download d - -tz Asia/Shanghai").out()).isEqualTo(text);
  }

  @Test
  void timestampsKeepNineDigits() throws IOException {
    emulator.sql("CREATE TABLE d (t TIMESTAMP)");
    String text =
        "2024-01-01 00:00:00.000000001\n2024-01-01 00:00:00.012\n1969-12-31 23:59:59.999999999\n";
    write("a", text);
    succeeds("upload a d -tz UTC");
    assertThat(rows("d"))
        .containsExactly(
            "[1969-12-31T23:59:59.999999999Z]",
            "[2024-01-01T00:00:00.000000001Z]",
            "[2024-01-01T00:00:00.012Z]");
    assertThat(succeeds("download d - -tz UTC").out()).isEqualTo(text);
    assertThat(succeeds("download d - -tz UTC -limit 1 -dfp yyyyMMddHHmmss").out())
        .isEqualTo("20240101000000\n");
  }

  @Test
  void zoneFlagAndNotTheMachineDecides() throws IOException {
    emulator.sql("CREATE TABLE d (t DATETIME, n TIMESTAMP_NTZ)");
    write("a", "2011-03-28 03:59:27,2011-03-28 03:59:27\n");
    for (String machine : List.of("UTC", "Europe/Istanbul")) {
      TimeZone.setDefault(TimeZone.getTimeZone(machine));
      succeeds("upload a d -tz UTC");
    }
    assertThat(rows("d")).hasSize(2).containsOnly("[2011-03-28T03:59:27Z, 2011-03-28T03:59:27]");

    assertThat(fails("upload a d -tz Europe/Istanbul")).contains("column t", "skipped that time");
    write("b", ",2011-03-28 03:59:27\n");
    succeeds("upload b d -tz Europe/Istanbul -ow true");
    assertThat(rows("d")).containsExactly("[null, 2011-03-28T03:59:27]");
    assertThat(fails("upload a d -tz Asia/Shangai")).contains("Did you mean 'Asia/Shanghai'?");
  }

  @Test
  void timeThatOccursTwiceGetsItsOffset() throws IOException {
    twins(
        "t DATETIME",
        List.of(
            row(Instant.parse("2023-11-05T05:30:00Z")),
            row(Instant.parse("2023-11-05T06:30:00Z"))));
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    succeeds("download source out");
    assertThat(read("out")).isEqualTo("2023-11-05 01:30:00\n2023-11-05 01:30:00-05:00\n");
    succeeds("upload out twin");
    assertSameRows();
  }

  private static void twins(String columns, List<? extends List<?>> rows) {
    emulator.sql("CREATE TABLE source (" + columns + "); CREATE TABLE twin (" + columns + ")");
    emulator.insert("source", rows);
  }

  private static void assertSameRows() {
    assertThat(spelled("twin")).isNotEmpty().isEqualTo(spelled("source"));
  }

  private static List<String> spelled(String table) {
    return emulator.rows(table).stream().map(RoundTripTest::spelled).sorted().toList();
  }

  /** Tells NULL from "null", and shows the content of byte arrays. */
  private static String spelled(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(RoundTripTest::spelled).toList().toString();
    }
    if (value instanceof Map<?, ?> map) {
      return spelled(new ArrayList<>(map.keySet())) + spelled(new ArrayList<>(map.values()));
    }
    return value instanceof byte[] bytes
        ? HexFormat.of().formatHex(bytes)
        : value == null ? "NULL" : "<" + value + ">";
  }
}
