package io.maxcompute.connector.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables whose partition follows from a time column. */
class AutoPartitionTest extends CommandTest {
  private static final String COLUMNS = "id BIGINT NOT NULL, ts DATETIME";
  private static final String BY_DAY = " AUTO PARTITIONED BY (trunc_time(ts, 'day') AS ds)";
  private static final String[] ROWS = {
    "[1, 2026-01-01T23:00:00Z, 2026-01-01]",
    "[2, 2026-01-02T01:00:00Z, 2026-01-02]",
    "[3, null, __NULL__]"
  };

  @BeforeEach
  void prepare() throws IOException {
    emulator.sql("CREATE TABLE e (%s)%s".formatted(COLUMNS, BY_DAY));
    emulator.sql(
        "CREATE TABLE ek (%s, PRIMARY KEY (id))%s TBLPROPERTIES ('transactional'='true')"
            .formatted(COLUMNS, BY_DAY));
    write("a", "1,2026-01-02 07:00:00\n2,2026-01-02 09:00:00\n3,\n");
    write("named", "ts,id\n2026-01-02 07:00:00,1\n2026-01-02 09:00:00,2\n,3\n");
  }

  @ParameterizedTest
  @CsvSource({
    "upload a e -bs 8B, e",
    "upload a e -ow true, e",
    "upload a e -o sink.mode=direct, e",
    "upload named e -h true, e",
    "upsert a ek, ek",
    "upload named ek -h true -ow true, ek"
  })
  void eachRowGoesToThePartitionOfItsTime(String line, String table) {
    succeeds(line + " -tz Asia/Shanghai");
    assertThat(rows(table)).containsExactly(ROWS);
  }

  @ParameterizedTest
  @CsvSource({"upload, e, -s true", "upload, e, -s false", "upsert, ek, -ss true"})
  void rowThatContradictsItsPartitionIsABadRecord(String verb, String table, String flag)
      throws IOException {
    String flags = " -tz Asia/Shanghai -acp true " + flag;
    String named = verb + " a " + table + "/ds=2026-01-01" + flags;
    assertThat(fails(named)).contains("a, line 2", "2026-01-01", "2026-01-02");
    write("keyed", "1,2026-01-02 07:00:00,2026-01-01\n2,2026-01-02 09:00:00,2026-01-01\n");
    assertThat(fails(verb + " keyed " + table + flags)).contains("keyed, line 2", "2026-01-02");
    assertThat(emulator.count(table)).isZero();
    assertThat(succeeds(named + " -dbr true").err()).contains("discarded 2");
    assertThat(rows(table)).containsExactly(ROWS[0]);
  }

  @Test
  void headerWithoutTheKeyIsNotLoadedAsARow() {
    assertThat(fails("upload named e")).contains("looks like a header");
  }

  @Test
  void scanFindsAContradiction() {
    assertThat(fails("upload a e/ds=2026-01-01 -tz Asia/Shanghai -acp true -s only"))
        .contains("a, line 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " -h true"})
  void whatIsUnloadedLoadsBack(String header) throws IOException {
    succeeds("upload a e -tz Asia/Shanghai");
    assertThat(succeeds("download e/ds=2026-01-02 - -tz UTC").out())
        .isEqualTo("2,2026-01-02 01:00:00\n");
    succeeds("unload e out" + header);
    succeeds("upsert out ek" + header);
    assertThat(rows("ek")).containsExactly(ROWS);
    succeeds("download ek all.csv" + header);
    succeeds("upload all e -ow true" + header);
    assertThat(rows("e")).containsExactly(ROWS);
  }
}
