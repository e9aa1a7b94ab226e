package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them load like clean ones, or are refused with the cause and the flag. */
class SavedFileTest extends CommandTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFID , V\r\n1,a b\r\n2,\"c, d\"",
        "\n\nv,id\n\na b,1\n   \r\n\"c, d\",2\n\n\n",
        "\"id\",\"v\"\n\"1\",\"a b\"\n\"2\",\"c, d\"\n",
        "id,v,\n 1.0 ,a b,\n2E0, \"c, d\" ,\n",
        "编号,名称\n1,a b\n+2,\"c, d\"\n",
        "id;v\n1;a b\n2;c, d\n",
        "v\tid\na b\t1\nc, d\t2\n",
        "\"id\"|\"v\"\n1|a b\n2|c, d\n",
        "\uFEFFsep=:\r\n编号:名称\r\n1:a b\r\n2:c, d\r\n",
        "\"sep=;\"\nReport\nid;v\n1;a b\n2;c, d\n",
        "The \"best report\n\nid,v\n1,a b\n2,\"c, d\"\n",
        "Report;\r;\rsaved;on;Monday\rid;v\r1;a b\r2;c, d\r",
        "id, v\n1, a b\n2, \"c, d\"\n",
        "\"id\", \"v\"\n1, a b\n2, \"c, d\"\n",
        "id | v   \n1  | a b \n2  | c, d\n",
        "id,v\n1,a b\nid,v\nID, V\n2,\"c, d\"\nid,v",
        "\uFEFF\"id\",\"v\"\n1,a b\n\uFEFF\"id\",\"v\"\n2,\"c, d\"\n",
        "编号,名称\n1,a b\n编号,名称\n2,\"c, d\"\n",
        "I.D.,remark\r1,a b\r2,\"c, d\"\r"
      })
  void loadsLikeTheCleanFile(String text) throws IOException {
    write("a", text);
    succeeds("upload a t -h true");
    assertThat(rows("t")).containsExactly("[1, a b]", "[2, c, d]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
      no;name~1;a               => -h true  => -fd ';'
      id;v~1;a                  => -h true -fd , => -fd ';'
      sep=;~id;v~1;a            => -h true -fd | => -fd ';'
      1|a                       => -h false => -fd '|'
      Report~~id,v~1,a          => -h true --skip-lines 0 => --skip-lines 2
      1,a~id,v~2,b              => -h true  => --skip-lines 1
      id,v~1,a~v,id~2,3         => -h true -dbr true => other columns
      Report~1,a                => -h false => --skip-lines
      sep=;~1;a#2;b             => -rd #    => column mismatch
      ID,V~1,a                  => -s true  => -h true
      no,name~1,a               => -s true  => -h true
      id,v,more~1,a,b           => -h true  => no [more]. Give --skip-extra-columns true
      id,x~1,a                  => -h true --skip-extra-columns true => The file lacks [v]
      v,number~a,1              => -h true  => The file lacks [id]
      id,v,ID~1,a,2             => -h true  => twice
      id,v,~1,a,b               => -h true  => has no name
      NA,a                      => -s true  => -ni 'NA'
      1,a~Total,b               => -s true  => row of totals
      1,a~"1,234",b             => -s true  => thousands separators
      1,a~12.000,b              => -s true  => may separate thousands
      1,a~1.23457E+11,b         => -s true  => rounded
      1,a~1.5,b                 => -s true  => not a whole number
      1,a~9223372036854775808,b => -s true  => range
      1,a~2,b, c                => -s true  => Quote a value
      id, v~1, a~2,b            => -h true  => --skip-spaces true
      3.91E+16,a                => -s true  => --exact-exponents
      1E3,a                     => -s true  => rounded
      "1","a"~"2",""            => -s true  => --quoted-null true
      "1","NA"                  => -ni NA   => 'NA' in column v may be NULL
      "-9","東"                 => -ni -9   => '-9' in column id may be NULL
      """)
  void namesTheCauseAndTheFlag(String text, String flags, String advice) throws IOException {
    write("a", text.replace('~', '\n'));
    assertThat(fails("upload a t " + flags)).contains(advice, ", line ");
    assertThat(emulator.count("t")).isZero();
  }

  @Test
  void advisedFlagsLoadTheFile() throws IOException {
    write("a", "The \"best report\n\nv;more;id\na;x;NA\n");
    succeeds("upload a t -h true --skip-lines 2 -fd ; -ss false -ni NA");
    assertThat(rows("t")).containsExactly("[null, a]");
  }

  @ParameterizedTest
  @CsvSource({"--quoted-null true, null", "--quoted-null false, ''", "-cf true, null"})
  void flagSaysWhatAnEmptyFieldMeansWhereAllAreQuoted(String flag, String value)
      throws IOException {
    write("a", "\"1\",\"\"\n\"\",\"b\"\n");
    succeeds("upload a t " + flag);
    assertThat(rows("t")).containsExactly("[1, " + value + "]", "[null, b]");
  }

  @Test
  void spaceAfterEverySeparatorIsDroppedOrKeptAsTheFlagSays() throws IOException {
    write("a", "id; v\n1; a\n2;\" b\"\n3; NA\n");
    String upload = "upload a t -fd ; -ni NA -ow true ";
    assertThat(succeeds(upload + "-h true").err()).contains("--skip-spaces false keeps them");
    assertThat(rows("t")).containsExactly("[1, a]", "[2,  b]", "[3, null]");
    succeeds(upload + "-h true --skip-spaces true");
    assertThat(rows("t")).containsExactly("[1, a]", "[2,  b]", "[3, null]");
    succeeds(upload + "-h true --skip-spaces false");
    assertThat(rows("t")).containsExactly("[1,  a]", "[2,  b]", "[3,  NA]");

    write("headless", "1, a\n2, b\n");
    assertThat(succeeds("upload headless t -ow true").err()).contains("--skip-spaces true");
    assertThat(rows("t")).containsExactly("[1,  a]", "[2,  b]");

    emulator.sql("CREATE TABLE n (a INT, b INT)");
    write("numbers", "a, b\n1, 2\n");
    succeeds("upload numbers n -h true");
    assertThat(rows("n")).containsExactly("[1, 2]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " -ni NA"})
  void linesOfBareSeparatorsNeedAFlagForEitherMeaning(String flag) throws IOException {
    write("a", "1,a\n,\n,\n");
    assertThat(fails("upload a t" + flag))
        .contains("line 2", "--skip-empty true", "--skip-empty false");
    succeeds("upload a t --skip-empty false" + flag);
    assertThat(emulator.count("t")).isEqualTo(3);
    succeeds("upload a t -ow true --skip-empty" + flag);
    assertThat(rows("t")).containsExactly("[1, a]");
  }

  @Test
  void rowTakenForAHeaderIsShown() throws IOException {
    write("a", "1,a\n2,b\n");
    assertThat(succeeds("upload a t -h true").err()).contains("The header '1,a'", "-h false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1B", "9B", "17B", "1MiB"})
  void totalsOfJoinedFilesAreFoundWhereverBlocksEnd(String block) throws IOException {
    emulator.sql("CREATE TABLE s (shop STRING, sold INT)");
    write("a", "shop,sold\ntea,1\nTotal,1\n\n".repeat(2) + "shop,sold\nTotal,2\nrice,3\n");
    String upload = "upload a s -h true -ow true -bs " + block;
    assertThat(fails(upload)).contains("line 3", "--skip-totals true");
    succeeds(upload + " --skip-totals true");
    assertThat(rows("s")).containsExactly("[Total, 2]", "[rice, 3]", "[tea, 1]", "[tea, 1]");
    succeeds(upload + " --skip-totals false");
    assertThat(emulator.count("s")).isEqualTo(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1B", "1MiB"})
  void footnotesBelowTheDataNeedAFlagAndDoNotHideTheTotals(String block) throws IOException {
    emulator.sql("CREATE TABLE s (shop STRING, town STRING, sold INT)");
    write(
        "a", "* tea,,\nrice,a,1\nTotal,,1\nSource: tills,,\n注：不含税,,\nAll figures are in kilos,,\n");
    String upload = "upload a s -ow true -bs " + block;
    assertThat(fails(upload + " --skip-totals false"))
        .contains("line 4", "--skip-footnotes true", "--skip-footnotes false");
    assertThat(fails(upload + " --skip-footnotes true")).contains("line 3", "--skip-totals true");
    succeeds(upload + " --skip-footnotes true --skip-totals true");
    assertThat(rows("s")).containsExactly("[* tea, null, null]", "[rice, a, 1]");
    succeeds(upload + " --skip-footnotes false");
    assertThat(emulator.count("s")).isEqualTo(6);
  }

  @Test
  void lastRowWithOnlyAShortNameIsData() throws IOException {
    emulator.sql("CREATE TABLE s (shop STRING, town STRING, sold INT)");
    write("a", "rice,a,1\nNote Book Store,,\n");
    succeeds("upload a s");
    assertThat(emulator.count("s")).isEqualTo(2);
  }

  @Test
  void idThatASpreadsheetRoundedIsKeptAsTextWithOneNotice() throws IOException {
    write("a", "1,1E5\n2,3.91E+16\n3,3.92E+16\n");
    assertThat(succeeds("upload a t").err())
        .containsOnlyOnce("a spreadsheet")
        .contains("line 2", "'3.91E+16'", "column v");
    assertThat(rows("t")).containsExactly("[1, 1E5]", "[2, 3.91E+16]", "[3, 3.92E+16]");
    assertThat(succeeds("upload a t --exact-exponents true").err()).doesNotContain("spreadsheet");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
      1;39,5~1;40,25~2;1.000     => [2, 1000.0]
      1;39.5~1;40.25~2;1,000     => [2, 1000.0]
      1;1.234,5~2;1.000~2;1.000  => [2, 1000.0]
      1.234.567;2~2;1.000        => [2, 1000.0]
      1;1.234,5~2,000;3          => [2, 3.0]
      1;39,5~2;1.000~3;1.234     => '1.000'
      1;39,5~2,000;3             => '2,000'
      """)
  void threeDigitsAfterASeparatorLoadOnlyWhereOtherNumbersSettleThem(String text, String outcome)
      throws IOException {
    emulator.sql("CREATE TABLE n (mass INT, length DOUBLE)");
    write("a", text.replace('~', '\n'));
    if (outcome.startsWith("[")) {
      succeeds("upload a n -fd ;");
      assertThat(rows("n")).contains(outcome);
    } else {
      assertThat(fails("upload a n -fd ;")).contains(outcome, "--decimal-separator ','");
    }
  }

  @Test
  void onlyAFilesLastRowIsTakenForTotalsWhereverBlocksEnd() throws IOException {
    emulator.sql("CREATE TABLE s (shop STRING, sold INT)");
    String text = "Total,1\n\ny,2\nTotal,3\r\n,\r\n\r\n";
    write("a", text);
    write("a.gz", gzip((text + ",\n".repeat(20_000)).getBytes(UTF_8)));
    for (String file : List.of("a -bs 1B", "a -bs 9B", "a -bs 16B", "a", "a.gz")) {
      String upload = "upload " + file + " s -ow true --skip-empty true";
      assertThat(fails(upload))
          .contains("line 4: 'Total,3'", "--skip-totals true", "--skip-totals false");
      assertThat(succeeds(upload + " --skip-totals true").err())
          .containsOnlyOnce("line 4: passed over a row of totals");
      assertThat(rows("s")).containsExactly("[Total, 1]", "[y, 2]");
    }
    succeeds("upload a s -ow true --skip-empty true --skip-totals false");
    assertThat(emulator.count("s")).isEqualTo(3);
  }

  @Test
  void runSaysWhatItPassedOverButNotForEveryFile() throws IOException {
    for (int file = 0; file < 9; file++) {
      write("in/" + file, "Report\n\nid;v\n1;a\n");
    }
    assertThat(succeeds("upload in t -h true").err())
        .contains(
            "in/0: the separator is ';'",
            "in/0: passed over lines 1 to 2 above the header",
            "show log")
        .doesNotContain("in/8");
    assertThat(succeeds("show log").out()).containsOnlyOnce("in/8: passed over lines 1 to 2");
  }

  @Test
  void headerThatCouldBeARowNeedsAFlagOrAByteOrderMark() throws IOException {
    emulator.sql("CREATE TABLE s (a STRING, b STRING)");
    write("a", "a,b\nx,y\na,b\na,z\n");
    String upload = "upload a s -h true -ow true ";
    assertThat(fails(upload)).contains("line 3", "--skip-headers true", "--skip-headers false");
    succeeds(upload + "--skip-headers false");
    assertThat(rows("s")).containsExactly("[a, b]", "[a, z]", "[x, y]");
    succeeds(upload + "--skip-headers true");
    assertThat(rows("s")).containsExactly("[a, z]", "[x, y]");
    write("a", "a,b\nx,y\n\uFEFFa,b\n\uFEFFp, q\n");
    assertThat(succeeds(upload).err()).contains("line 3: passed over a repeat of the header");
    assertThat(rows("s")).containsExactly("[p,  q]", "[x, y]");
  }

  @Test
  void onlyOneSpaceAfterASeparatorIsPadding() throws IOException {
    write("a", "v, id\n a , 1\n");
    write("b", "id, v\n2,  b \n");
    succeeds("upload a t -h true");
    succeeds("upload b t -h true");
    assertThat(rows("t")).containsExactly("[1,  a ]", "[2,  b ]");
  }

  @Test
  void flagLeavesOutExtraColumnsAndKeepsRecordsStrict() throws IOException {
    write("a", ",id,more,v\n0,1,x,a\n");
    assertThat(succeeds("upload a t -h true --skip-extra-columns true").err())
        .contains("left out [more]");
    assertThat(rows("t")).containsExactly("[1, a]");
    write("b", "id,more,v\n1,x\n");
    assertThat(fails("upload b t -h true --skip-extra-columns true")).contains("column mismatch");
  }

  @Test
  void typographicMinusAndFullWidthDigitsAreReadButNoSuperscript() throws IOException {
    emulator.sql("CREATE TABLE n (a INT, b DOUBLE)");
    write("a", "−2,１．５\n１０²,\n");
    succeeds("upload a n -dbr true");
    assertThat(rows("n")).containsExactly("[-2, 1.5]");
  }

  @Test
  void exponentIsTakenOnlyForDigitsThatAreThereOrOnRequest() throws IOException {
    emulator.sql("CREATE TABLE n (a BIGINT, b DECIMAL(20,0), c DOUBLE)");
    write("a", "1.234E3,1.2E+1,3.91E+16\n0E5,3.91E+16,\n1e+05,,\n");
    succeeds("upload a n -dbr true");
    assertThat(rows("n")).containsExactly("[1234, 12, 3.91E16]");
    succeeds("upload a n -ow true --exact-exponents true");
    assertThat(rows("n")).contains("[0, 39100000000000000, null]", "[100000, null, null]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
"""
3750;39,5~1;1234,5        => -s true               => loads
3.750;39,5~1;1.234,5      => -s true               => loads
3,750;39.5~1;1,234.5      => -s true               => loads
3 750;39,5~1;1'234,50     => -s true               => loads
3.750;39,500~1,000;1234,5 => --decimal-separator , => loads
3,750;39.500~1.000;1234.5 => --decimal-separator . => loads
3750;39,500               => -s true               => --decimal-separator
1;39,5~2;1.234            => -s true               => For thousands, give --decimal-separator ','
1;39,5~2;1.5              => -s true               => --decimal-separator
1;1.5                     => --decimal-separator , => no number with ','
1;12,34.5                 => --decimal-separator . => no number with '.'
""")
  void formattedNumbersLoadWhereTheFileOrAFlagSettlesThem(String text, String flags, String advice)
      throws IOException {
    emulator.sql("CREATE TABLE n (mass INT, length DOUBLE)");
    write("a", "mass;length\n" + text.replace('~', '\n'));
    if (advice.equals("loads")) {
      succeeds("upload a n -h true " + flags);
      assertThat(rows("n")).containsExactly("[1, 1234.5]", "[3750, 39.5]");
    } else {
      assertThat(fails("upload a n -h true " + flags)).contains(advice);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "YYYY-MM-dd, yyyy-MM-dd",
    "yyyy-MM-DD, yyyy-MM-dd",
    "yyyy-MM-dd hh:mm:ss, yyyy-MM-dd HH:mm:ss",
    "YYYYMMDDhhmmss, yyyyMMddHHmmss",
    "yyyy-mm-dd HH:MM:ss, yyyy-MM-dd HH:mm:ss",
    "dd/mm/YYYY, dd/MM/yyyy",
    "YYYY-ww-e,",
    "yyyy-DDD,",
    "yyyy-MM-dd hh:mm a,",
    "HH:mm dd.MM.yyyy,",
    "yyyy-MM-dd'Dh Y'HH,"
  })
  void patternWithALetterInTheWrongCaseIsRefusedWithTheOneMeant(
      String pattern, @Nullable String meant) {
    if (meant == null) {
      succeeds("download t - -dfp", pattern);
    } else {
      assertThat(fails("download t - -dfp", pattern)).contains("Give '" + meant + "'");
    }
  }

  @Test
  void workbookIsNamedAsSuch() throws IOException {
    write("book.XLSX", new byte[] {'P', 'K', 3, 4, 20, 0, -1});
    assertThat(fails("upload book.XLSX t")).contains("save it as CSV");
  }

  @Test
  void headerMatchesNamesWithSpacesAndUnits() throws IOException {
    emulator.sql(
        "CREATE TABLE birds (sample_number INT, stage STRING, body_mass_g INT, delta_15_n_o_oo DOUBLE)");
    write(
        "a",
        "Stage,Body Mass (g),Delta 15 N (o/oo),Sample Number\n\"Adult, 1 Egg Stage\",3750,NA,1\nNA,NA,8.94956,2\n");
    succeeds("upload a birds -h true -ni NA");
    assertThat(rows("birds"))
        .containsExactly("[1, Adult, 1 Egg Stage, 3750, null]", "[2, null, null, 8.94956]");
  }

  @Test
  void textKeepsItsSpacesUnderAnyCharset() throws IOException {
    emulator.sql("CREATE TABLE s (a STRING, b VARCHAR(5))");
    write("a", "\uFEFF x , y \n");
    succeeds("upload a s -c utf-8");
    assertThat(emulator.rows("s")).containsExactly(row(" x ", " y "));
  }

  @Test
  void unambiguousDateSpellingsAreRead() throws IOException {
    emulator.sql("CREATE TABLE d (d DATE, t DATETIME)");
    write(
        "a",
        """
        2024-01-31,2024-01-31T13:05:00
        2024/1/31,2024/01/31 13:05
        2024.01.31,2024-01-31T21:05:00+08:00
        20240131,20240131130500
        31 Jan 2024,31-JAN-2024 1:05 PM
        "January 31, 2024",2024-01-31 13:05:00.000Z
        2024年1月31日,2024年1月31日 13:05:00
        2024-01-31 00:00:00, 2024-01-31 13:05:00 UTC
        """);
    succeeds("upload a d -tz UTC");
    assertThat(rows("d")).hasSize(8).containsOnly("[2024-01-31, 2024-01-31T13:05:00Z]");
  }

  @Test
  void dayOrMonthFirstNeedsAPatternAndImpossibleDatesStayRefused() throws IOException {
    emulator.sql("CREATE TABLE d (d DATE, t DATETIME)");
    write("a", "01/02/2024,1/2/2024 9:30\n2024-02-01,01/02/2024 09:30:00\n");
    assertThat(fails("upload a d"))
        .contains("line 1", "-dfp 'd/M/yyyy[ H:mm[:ss]]'", "-dfp 'M/d/yyyy");
    succeeds("upload a d -tz UTC -dfp", "d/M/yyyy[ H:mm[:ss]]");
    assertThat(rows("d")).hasSize(2).containsOnly("[2024-02-01, 2024-02-01T09:30:00Z]");

    write("b", ",2023-02-31 00:00:00\n");
    assertThat(fails("upload b d")).contains("no such date");
    assertThat(fails("upload b d -dfp", "yyyy-MM-dd HH:mm:ss")).contains("does not fit -dfp");
    write("c", "45322,\n");
    assertThat(fails("upload c d")).contains("serial date");
    write("e", ",2024-02-01 09:30:00\n");
    assertThat(fails("upload e d -dfp", "yyyy-MM-dd hh:mm:ss")).contains("AM or PM");
  }

  @Test
  void numbersThatWouldChangeAreBadRecords() throws IOException {
    emulator.sql("CREATE TABLE n (a DOUBLE, b FLOAT, c DECIMAL(5,2), d TINYINT, e BOOLEAN)");
    String bad =
        "5d,,,,\n0x1p3,,,,\n1e999,,,,\n1e-999,,,,\n,1e39,,,\n,,1000.00,,\n,,1.005,,\n,,,128,\n,,,-,\n,,,,yes\n";
    write("a", bad + "-inf,NaN,1.500,-128,TRUE\n");
    succeeds("upload a n -dbr true");
    assertThat(succeeds("show bad").out()).isEqualTo(bad);
    assertThat(rows("n")).containsExactly("[-Infinity, NaN, 1.50, -128, true]");
  }

  @Test
  void containersAreReadInTheOldAndTheNaturalForm() throws IOException {
    emulator.sql("CREATE TABLE n (a ARRAY<ARRAY<INT>>, s STRUCT<x:INT, y:STRING>, j JSON)");
    write(
        "a",
        """
        [[1,null],[]]|{"Y":"\\u00e9\\ud83d\\ude00","x":1}|{"a":"b"}
        ["[\\"1\\",\\"\\"]","[]"]|{"x":"1","y":"é😀"}|{"a":"b"}
         [ [ 1 , null ] , [ ] ] |{x:1, y:é😀}|{"a":"b"}
        """);
    succeeds("upload a n -fd |");
    assertThat(rows("n")).hasSize(3).containsOnly("[[[1, null], []], [1, é😀], {\"a\":\"b\"}]");

    String bad =
        "[[1]||\n[[1],]||\n[1]||\n[[1]]x||\n|{\"z\":1}|\n|{\"x\":1,\"x\":2}|\n|{\"y\":\"\\ud83d\"}|\n|[1]|\n||{a\n";
    write("b", bad);
    succeeds("upload b n -fd | -dbr true");
    assertThat(succeeds("show bad").out()).isEqualTo(bad);
  }
}
