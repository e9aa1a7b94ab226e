package io.maxcompute.connector.common.read;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import java.time.ZoneId;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeTravelTest extends OnEmulator {
  @BeforeEach
  void createDeltaTable() {
    EMULATOR.sql(
        "CREATE TABLE k (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
  }

  @ParameterizedTest
  @CsvSource({
    "2026-01-31,                              2026-01-30 16:00:00.000",
    "2026-1-31 8:05,                          2026-01-31 00:05:00.000",
    "2026-01-31T08:00:00.123999Z,             2026-01-31 08:00:00.123",
    "2026-01-31 08:00:00-01:00,               2026-01-31 09:00:00.000",
    "2026-07-01 08:00:00 America/Los_Angeles, 2026-07-01 15:00:00.000"
  })
  void aTimeIsInTheEnginesZoneUnlessItNamesOne(String given, String sent) {
    assertThat(resolve("table", "k", "timestampAsOf", given))
        .hasToString("demo.k TIMESTAMP AS OF '" + sent + "' UTC");
  }

  @Test
  void anOldVersionHasItsRowsWhateverZoneTheUsersSqlHas() {
    EMULATOR.insert("k", "ds=a", Jobs.ids(1, 1));
    nextSecond();
    String between = EMULATOR.clock().now().toString();
    nextSecond();
    EMULATOR.insert("k", "ds=b", Jobs.ids(2, 2));
    MaxCompute service = connect("sql.odps.sql.timezone", "America/Los_Angeles");

    assertThat(Jobs.read(service, resolve("table", "k", "versionAsOf", "2")))
        .containsExactly(row(1L, "v1", "a"));
    assertThat(Jobs.read(service, resolve("table", "k", "timestampAsOf", between)))
        .containsExactly(row(1L, "v1", "a"));
  }

  @Test
  void refusesWhatCannotBeMeant() {
    assertThatThrownBy(() -> resolve("table", "t", "versionAsOf", "1"))
        .hasMessageContaining("only for Delta tables");
    assertThatThrownBy(() -> resolve("table", "k", "versionAsOf", "1 WHERE false"))
        .hasMessageContaining("is a number");
    assertThatThrownBy(() -> resolve("table", "k", "timestampAsOf", "2026-02-30"))
        .hasMessageContaining("write it as");
    assertThatThrownBy(
            () -> resolve("table", "k", "versionAsOf", "1", "timestampAsOf", "2026-01-01"))
        .hasMessageContaining("both");
    assertThatThrownBy(() -> resolve("table", "k", "versionAsOf", "1", "partition", "ds=a"))
        .hasMessageContaining("WHERE");
    assertThatThrownBy(() -> resolve("query", "SELECT 1", "versionAsOf", "1"))
        .hasMessageContaining("AS OF in the SQL");
    assertThatThrownBy(
            () ->
                TimeTravel.check(
                    Settings.builder().addDefaults(Map.of("versionAsOf", "1")).build()))
        .hasMessageContaining("one read");
    assertThat(EMULATOR.sqlRuns()).isEmpty();
  }

  private static Relation resolve(String... options) {
    MaxCompute service = connect(options);
    return TimeTravel.apply(
        Relation.resolve(service), service.settings(), ZoneId.of("Asia/Shanghai"));
  }
}
