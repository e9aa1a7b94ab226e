package io.maxcompute.connector.common.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class McTypeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bigint|BIGINT",
        "timestamp_ntz|TIMESTAMP_NTZ",
        "decimal|DECIMAL",
        "Decimal( 10 , 2 )|DECIMAL(10,2)",
        "decimal(7)|DECIMAL(7,0)",
        "varchar(65535)|VARCHAR(65535)",
        "map< string, array<decimal(5,1)> >|MAP<STRING,ARRAY<DECIMAL(5,1)>>",
        "struct<userId:int, 名:char(1)>|STRUCT<`userId`:INT,`名`:CHAR(1)>",
        "struct<`a,b:<c`:int,`x``y`:struct<`Z z`:date>>|STRUCT<`a,b:<c`:INT,`x``y`:STRUCT<`Z z`:DATE>>"
      })
  void parsesAndPrintsSql(String text, String sql) {
    McType type = McType.parse(text);
    assertThat(type.toSql()).isEqualTo(sql);
    assertThat(type.isSupported()).isTrue();
    assertThat(McType.parse(sql)).isEqualTo(type);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "geography",
        "interval_day_time",
        "varchar",
        "char(256)",
        "char(1,1)",
        "decimal(5,6)",
        "array<int",
        "map<int>",
        "struct<>",
        "struct<a>"
      })
  void anUnknownTypeIsUnsupportedAndKeepsItsName(String text) {
    assertThat(McType.parse(text).kind()).isEqualTo(McType.Kind.UNSUPPORTED);
    assertThat(McType.parse(text).toSql()).isEqualTo(text);
  }

  @Test
  void anUnknownTypeInsideAnotherSpoilsOnlyItsOwnField() {
    McType type = McType.parse("struct<a:vector(float,3),`b``c`:int>");
    assertThat(type.isSupported()).isFalse();
    assertThat(type.fields().get(1)).isEqualTo(new Column("b`c", McType.INT));
  }

  @Test
  void parsingIgnoresTheLocale() {
    Locale before = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr-TR"));
    try {
      assertThat(McType.parse("array<tinyint>")).isEqualTo(McType.array(McType.TINYINT));
    } finally {
      Locale.setDefault(before);
    }
  }

  @Test
  void anImpossibleTypeIsRefusedByName() {
    assertThatThrownBy(() -> McType.varchar(70_000))
        .isInstanceOf(MaxComputeException.class)
        .hasMessageContaining("VARCHAR(70000)");
  }

  @Test
  void survivesSerialization() throws Exception {
    Column column = new Column("c", McType.parse("array<decimal>"), false, "note");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(column);
    }
    Column copy =
        (Column) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    assertThat(copy).isEqualTo(column);
    assertThat(copy.type().element().isLegacyDecimal()).isTrue();
  }
}
