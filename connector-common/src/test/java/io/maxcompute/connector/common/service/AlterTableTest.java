package io.maxcompute.connector.common.service;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.table.Alteration;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import org.junit.jupiter.api.Test;

class AlterTableTest extends OnEmulator {
  private final MaxCompute service = connect();

  @Test
  void makesEachChangeInItsOrder() {
    EMULATOR.behaviour().schemaEvolution(true);
    EMULATOR.insert("p", "ds=a", List.of(row(1, "x")));

    service
        .ddl()
        .alter(
            alteration("p")
                .renameColumn("ID", "n")
                .addColumn(new Column("id", McType.INT))
                .addColumn(new Column("tags", McType.array(McType.STRING)))
                .dropColumn("v")
                .commentColumn("n", "it's; new")
                .comment("all")
                .lifecycle(" 7"));

    TableInfo table = describe("p");
    assertThat(Columns.names(table.allColumns())).containsExactly("n", "id", "tags", "ds");
    assertThat(table.columns().get(0).comment()).isEqualTo("it's; new");
    assertThat(table.comment()).isEqualTo("all");
    assertThat(table.lifecycleDays()).isEqualTo(7);
    assertThat(EMULATOR.rows("p")).containsExactly(row(1L, null, null, "a"));
    assertThat(EMULATOR.sqlRuns()).as("the two new columns share a job").hasSize(6);
  }

  @Test
  void refusesWhatTheServiceWould() {
    EMULATOR.sql(
        """
        CREATE TABLE k (id BIGINT NOT NULL, ts DATE, PRIMARY KEY (id)) AUTO PARTITIONED BY (trunc_time(ts, 'day') AS ds)
          TBLPROPERTIES ('transactional'='true');
        CREATE VIEW w AS SELECT id FROM t""");

    assertThatThrownBy(() -> alteration("k").dropColumn("ID")).hasMessageContaining("primary key");
    assertThatThrownBy(() -> alteration("k").renameColumn("ts", "at"))
        .hasMessageContaining("derived");
    assertThatThrownBy(() -> alteration("p").renameColumn("ds", "day"))
        .hasMessageContaining("partition key");
    assertThatThrownBy(() -> alteration("p").renameColumn("v", "DS"))
        .hasMessageContaining("already");
    assertThatThrownBy(() -> alteration("p").renameColumn("v", "a b"))
        .hasMessageContaining("column name");
    assertThatThrownBy(() -> alteration("p").dropColumn("v").dropColumn("id"))
        .hasMessageContaining("needs a column");
    assertThatThrownBy(() -> alteration("t").property("Transactional", "true"))
        .hasMessageContaining("fixed");
    assertThatThrownBy(() -> alteration("t").lifecycle("0")).hasMessageContaining("number of days");
    assertThatThrownBy(() -> alteration("w")).hasMessageContaining("is a view");
  }

  @Test
  void aFailureSaysWhatWasDoneAndWhatTheProjectLacks() {
    assertThatThrownBy(() -> service.ddl().alter(alteration("t").lifecycle("3").dropColumn("v")))
        .hasMessageContainingAll(
            "only in part. Done: set the lifecycle.",
            "drop column v",
            "odps.schema.evolution.enable=true");
  }

  @Test
  void addsTheColumnsThatAnotherWriterHasNot() {
    on(Operation.SUBMIT_SQL)
        .once()
        .inject(Fault.run(() -> EMULATOR.sql("ALTER TABLE t ADD COLUMNS (b INT)")));

    TableInfo table =
        service
            .ddl()
            .addMissingColumns(
                describe("t").id(),
                List.of(new Column("a", McType.INT), new Column("B", McType.INT)));

    assertThat(Columns.names(table.columns())).containsExactly("id", "v", "b", "a");
  }

  private Alteration alteration(String table) {
    return new Alteration(describe(table));
  }

  private TableInfo describe(String table) {
    return service.tables().describe(new TableId("demo", null, table));
  }
}
