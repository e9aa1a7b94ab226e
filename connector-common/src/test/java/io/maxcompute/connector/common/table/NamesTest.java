package io.maxcompute.connector.common.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
  private static final Settings SETTINGS = Settings.of(Map.of("project", "home"));

  @ParameterizedTest
  @CsvSource({"T, home.t", "other.t, other.t", "' `Other`.s.`t` ', other.s.t"})
  void tablesAreNamedWithOneToThreeParts(String text, String full) {
    assertThat(TableId.parse(text, SETTINGS)).hasToString(full);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.b.c.d", "t; DROP TABLE u", "../t", "t?x", "a..b"})
  void otherNamesAreRefused(String text) {
    assertThatThrownBy(() -> TableId.parse(text, SETTINGS)).hasMessageStartingWith("Cannot use '");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ds=a b,r=x", " DS = 'a b' , r=\"x\" ", "ds=a b/r=x"})
  void partitionsAreReadAsPeopleTypeThem(String text) {
    assertThat(PartitionSpec.parse(text)).hasToString("ds=a b,r=x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"20260101", "ds=", "ds=a,ds=b", "ds=a=b", "ds=a,"})
  void malformedPartitionsAreRefused(String text) {
    assertThatThrownBy(() -> PartitionSpec.parse(text)).hasMessageContaining("key=value");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a,b", "a/b", "a=b", "it's", "a\\b", " a", "a\n", "東"})
  void valuesThatMightNotComeBackAreRefused(String value) {
    assertThatThrownBy(() -> PartitionValues.checkWritable(new Column("ds", McType.STRING), value))
        .hasMessageContainingAll("'" + value + "'", "column ds");
  }

  @Test
  void integerKeysHaveOneSpellingAndTheirTypesRange() {
    Column key = new Column("hh", McType.TINYINT);
    assertThat(PartitionValues.checkWritable(key, "07")).isEqualTo("7");
    assertThat(PartitionValues.checkWritable(key, "-128")).isEqualTo("-128");
    assertThatThrownBy(() -> PartitionValues.checkWritable(key, "128"))
        .hasMessageContaining("range");
  }
}
