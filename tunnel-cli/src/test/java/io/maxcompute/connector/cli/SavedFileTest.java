package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
      id;v~1;a                  => -h true  => -fd ';'
      1|a                       => -h false => -fd '|'
      Report~~id,v~1,a          => -h true  => --skip-lines 2
      Report,~id,v~1,a          => -h true  => --skip-lines 1
      Report~1,a                => -h false => --skip-lines
      ID,V~1,a                  => -s true  => -h true
      no,name~1,a               => -s true  => -h true
      id,v,more~1,a,b           => -h true  => The table has no [more]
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
      id, v~1, a~2, "b,c"       => -h true  => --skip-spaces true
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
    assertThat(fails(upload + "-h true")).contains("line 1: a space follows");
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
  void linesOfBareSeparatorsAreAnnouncedOrPassedOver(String flag) throws IOException {
    write("a", "1,a\n,\n,\n");
    assertThat(succeeds("upload a t" + flag).err())
        .contains("2 of the records hold no value", "--skip-empty");
    assertThat(emulator.count("t")).isEqualTo(3);
    succeeds("upload a t -ow true --skip-empty" + flag);
    assertThat(rows("t")).containsExactly("[1, a]");
  }

  @Test
  void rowTakenForAHeaderIsShown() throws IOException {
    write("a", "1,a\n2,b\n");
    assertThat(succeeds("upload a t -h true").err()).contains("The header '1,a'", "-h false");
  }

  @Test
  void totalsThatFitTheTableAreAnnounced() throws IOException {
    emulator.sql("CREATE TABLE s (shop STRING, sold INT)");
    write("a", "x,1\ny,2\nTotal,3\r\n\r\n");
    assertThat(succeeds("upload a s").err())
        .containsOnlyOnce("line 3: 'Total,3' looks like a row of totals");
    assertThat(emulator.count("s")).isEqualTo(3);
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
    assertThat(fails("upload e d -dfp", "yyyy-MM-dd hh:mm:ss")).contains("no whole time");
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
