package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowFilterTest extends SparkFixture {
  @BeforeEach
  void createTable() {
    emulator.sql(
        "CREATE TABLE d (id BIGINT NOT NULL, v STRING, price DECIMAL(5,2), day DATE, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");
    emulator.insert(
        "d",
        List.of(
            row(1, "it's", 1.5, LocalDate.of(2026, 1, 1)),
            row(2, null, 2.5, null),
            row(3, "é", 3.5, null)));
  }

  private String plan(String select) {
    return sql("EXPLAIN " + select).get(0);
  }

  @Test
  void explainShowsWhatIsSentAndRunsNoJob() {
    String where = "SELECT id FROM mc.d WHERE ";

    assertThat(
            plan(
                where
                    + "2 > id AND v = \"it's\" AND price <= 1.5 AND day = '2026-01-01' AND abs(id) = 1"))
        .contains(
            "`id` < 2",
            "`v` = 'it\\'s'",
            "`price` <= CAST('1.50' AS DECIMAL(5,2))",
            "`day` = DATE'2026-01-01'");
    assertThat(plan(where + "id IN (1,2,3,4,5,6,7,8,9,10,11,NULL) OR v IS NULL"))
        .contains("WHERE (`id` IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11) OR `v` IS NULL)");
    assertThat(plan(where + "NOT (v <=> 'a')")).doesNotContain("WHERE");
    assertThat(plan(where + "id > 1 LIMIT 1")).contains("WHERE `id` > 1").doesNotContain("LIMIT 1");
    assertThat(plan("SELECT id FROM mc.d LIMIT 2")).contains("`d` LIMIT 2");
    assertThat(plan("SELECT count(*) FROM mc.d")).contains("SELECT count(*)");
    assertThat(emulator.sqlRuns()).isEmpty();
  }

  @Test
  void sparkAppliesWhatWasNotSentAndKeepsScansApart() {
    assertThat(
            sql(
                "SELECT id FROM mc.d WHERE id > 1 AND v = 'é' UNION ALL SELECT id FROM mc.d WHERE id < 2 AND v != 'é'"))
        .containsExactlyInAnyOrder("3", "1");
    assertThat(emulator.requests(Operation.SUBMIT_SQL))
        .hasSize(2)
        .allMatch(sent -> sent.sql().contains("`id` ") && !sent.sql().contains("é"));
  }
}
