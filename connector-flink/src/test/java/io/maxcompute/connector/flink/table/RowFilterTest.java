package io.maxcompute.connector.flink.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.FlinkTest;
import java.time.LocalDate;
import java.util.List;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowFilterTest extends FlinkTest {
  private static final String TWO_SCANS =
      "SELECT id FROM %1$s WHERE id > 1 AND v = 'é' UNION ALL SELECT id FROM %1$s WHERE id < 2";

  @BeforeEach
  void createTable() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, price DECIMAL(5,2), dt DATE, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert(
        "d",
        List.of(
            row(1, "it's", 1.5, LocalDate.of(2026, 1, 1)),
            row(2, null, 2.5, null),
            row(3, "é", 3.5, null)));
  }

  private static String plan(TableEnvironment tables, String select) {
    return tables.explainSql(select, ExplainDetail.JSON_EXECUTION_PLAN);
  }

  @Test
  void explainShowsWhatIsSentAndRunsNoJob() {
    TableEnvironment tables = sql();
    String where = "SELECT id FROM d WHERE ";

    assertThat(
            plan(
                tables,
                where
                    + "id BETWEEN 1 AND 2 AND v = 'a' AND price <= 1.5 AND dt = DATE '2026-01-01' AND abs(id) = 1"))
        .contains(
            "`id` >= 1",
            "`id` <= 2",
            "`v` = 'a'",
            "`price` <= CAST('1.50' AS DECIMAL(5,2))",
            "`dt` = DATE'2026-01-01'");
    assertThat(plan(tables, where + "id IN (1, 3) OR v IS NULL"))
        .contains("WHERE (`id` IN (1, 3) OR `v` IS NULL)");
    assertThat(plan(tables, "SELECT id FROM d LIMIT 2")).contains("`d` LIMIT 2");
    assertThat(plan(tables, "SELECT count(*) FROM d")).contains("SELECT count(*)");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void flinkAppliesWhatWasNotSentAndKeepsScansApart() {
    assertThat(query(sql(), TWO_SCANS.formatted("d"))).containsExactlyInAnyOrder("3", "1");
    assertThat(emulator.requests(Operation.SUBMIT_SQL))
        .hasSize(2)
        .allMatch(sent -> sent.sql().contains("WHERE `id` ") && !sent.sql().contains("é"));
  }

  @Test
  void scansStayOneSourceOverTunnelAndInAJobWithCheckpoints() {
    assertThat(plan(sql(), TWO_SCANS.formatted("t"))).containsOnlyOnce("Data Source");
    assertThat(plan(sql(checkpointed(2)), TWO_SCANS.formatted("d")))
        .containsOnlyOnce("Data Source");
  }
}
