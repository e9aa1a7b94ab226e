package io.maxcompute.connector.common.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.service.SqlRun;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatementTest extends OnEmulator {
  private static final List<List<List<Object>>> ONE_ROW = List.of(List.of(List.of(1L, "x", "a")));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "odps.sql.allow.fullscan",
        "odps.sql.type.system.odps2",
        "odps.sql.decimal.odps2",
        "odps.sql.type.json.enable"
      })
  void aViewIsReadWithTheSettingThatTheUserGave(String name) {
    EMULATOR.sql("CREATE VIEW w AS SELECT id, v FROM t");
    Jobs.read(connect(), "w");
    assertThat(lastSettings()).containsEntry(name, "true");
    Jobs.read(connect("sql." + name, "false"), "w");
    assertThat(lastSettings()).containsEntry(name, "false");
  }

  @Test
  void theUsersGuardAgainstFullScansHoldsForAView() {
    EMULATOR.sql("CREATE VIEW w AS SELECT id, v FROM p");
    assertThat(Jobs.read(connect(), "w")).isEmpty();
    assertThatThrownBy(() -> Jobs.read(connect("sql.odps.sql.allow.fullscan", "false"), "w"))
        .hasMessageContaining("full scan");
  }

  @Test
  void theSyntaxOfTheUsersQueriesDoesNotChangeWhatOurStatementsName() {
    EMULATOR.sql("CREATE TABLE n (id BIGINT, n DECIMAL(5,2)) PARTITIONED BY (ds STRING)");
    MaxCompute service =
        connect(
            "sql.odps.namespace.schema", "true",
            "sql.odps.sql.type.system.odps2", "false",
            "sql.odps.sql.decimal.odps2", "false");
    List<Object> row = List.of(1L, new BigDecimal("1.25"), "a");
    Jobs.write(service, "n", WriteMode.APPEND, List.of(List.of(row)));
    assertThat(EMULATOR.rows("n")).containsExactly(row);

    service.sql().query("SELECT id FROM `default`.t");
    assertThat(lastSettings())
        .containsEntry("odps.namespace.schema", "true")
        .containsEntry("odps.sql.type.system.odps2", "false")
        .containsEntry("odps.sql.decimal.odps2", "false");
  }

  @Test
  void ourStatementsSayWhichSyntaxTheyUseAndAQueryKeepsTheTenants() {
    EMULATOR.behaviour().schemaSyntaxByDefault(true);
    Jobs.write(connect(), "p", WriteMode.APPEND, ONE_ROW);
    assertThat(EMULATOR.count("p")).isOne();
    assertThat(EMULATOR.sqlRuns())
        .isNotEmpty()
        .map(SqlRun::settings)
        .allSatisfy(sent -> assertThat(sent).containsEntry("odps.namespace.schema", "false"));
    connect().sql().query("SELECT id FROM `default`.t");
    assertThat(lastSettings()).doesNotContainKey("odps.namespace.schema");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DECIMAL(38,20)", "ARRAY<DECIMAL(38,20)>"})
  void aScaleOver18GetsItsSettingAndIsRefusedWhenTheUserTurnedThatOff(String type) {
    String name = "odps.sql.decimal2.extended.scale.enable";
    EMULATOR.sql("CREATE TABLE n (id BIGINT, n %s) PARTITIONED BY (ds STRING)".formatted(type));
    BigDecimal fine = new BigDecimal("0.12345678901234567891");
    List<Object> row = List.of(1L, type.startsWith("ARRAY") ? List.of(fine) : fine, "a");
    List<List<List<Object>>> tasks = List.of(List.of(row));

    assertThatThrownBy(
            () -> Jobs.write(connect("sql." + name, "false"), "n", WriteMode.APPEND, tasks))
        .hasMessageContainingAll("sql." + name, "Remove the option");
    assertThat(EMULATOR.sqlRuns()).noneMatch(run -> run.sql().startsWith("CREATE"));

    Jobs.write(connect(), "n", WriteMode.APPEND, tasks);
    assertThat(EMULATOR.rows("n")).containsExactly(row);
    assertThat(EMULATOR.sqlRuns())
        .filteredOn(run -> !run.sql().startsWith("DROP"))
        .hasSize(2)
        .allSatisfy(run -> assertThat(run.settings()).containsEntry(name, "true"));
  }

  private static Map<String, String> lastSettings() {
    List<SqlRun> runs = EMULATOR.sqlRuns();
    return runs.get(runs.size() - 1).settings();
  }
}
