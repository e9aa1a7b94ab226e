package io.maxcompute.connector.common.table;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.Tables;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableDefinitionTest extends OnEmulator {
  private static final TableId ORIGINAL = new TableId("demo", null, "original");
  private static final TableId COPY = new TableId("demo", null, "copy");
  private static final Column ID = new Column("id", McType.BIGINT);
  private static final List<Column> DS = List.of(new Column("ds", McType.STRING));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(id BIGINT) TBLPROPERTIES ('transactional'='true') LIFECYCLE 7",
        "(id BIGINT NOT NULL, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='3', 'acid.data.retain.hours'='5')",
        "(ts DATETIME COMMENT 'when') AUTO PARTITIONED BY (trunc_time(ts, 'hour') AS hh)"
      })
  void aDescribedTableIsMadeAgainTheSame(String table) {
    EMULATOR.sql("CREATE TABLE original " + table);
    TableInfo original = connect().tables().describe(ORIGINAL);

    connect().ddl().create(COPY, definitionOf(original), false);

    assertThat(original.properties()).isNotEmpty();
    for (TableInfo copy :
        List.of(connect().tables().describe(COPY), definitionOf(original).describe(COPY))) {
      assertThat(copy)
          .usingRecursiveComparison()
          .ignoringFields("id", "size", "lifecycleDays")
          .isEqualTo(original);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TABLE original (id BIGINT) CLUSTERED BY (id) INTO 2 BUCKETS | is a clustered table",
        "VIEW original AS SELECT id FROM t | is a view"
      })
  void whatCannotBeMadeAgainIsRefused(String statement, String reason) {
    EMULATOR.sql("CREATE " + statement);

    assertThatThrownBy(() -> definitionOf(connect().tables().describe(ORIGINAL)))
        .hasMessageContaining(reason);
  }

  @Test
  void aViewIsListedAsOneAndIsNotReplaced() {
    EMULATOR.sql("CREATE VIEW original AS SELECT id FROM t");

    assertThatThrownBy(() -> connect().ddl().replace(ORIGINAL, ORIGINAL.sibling("p")))
        .hasMessageContaining("it is a view");
    assertThat(connect().tables().list(connect().namespaces().resolve("demo")))
        .filteredOn(Tables.Entry::isView)
        .containsExactly(new Tables.Entry("original", true));
  }

  @Test
  void aPrimaryKeyIsNeverWidened() {
    assertThatThrownBy(() -> keyed(ID, DS))
        .hasMessageContainingAll("unique only within a partition", "Add [ds]");
  }

  @Test
  void aBinaryKeyIsNeitherCreatedNorUpserted() {
    EMULATOR.sql(
        "CREATE TABLE b (id BINARY NOT NULL, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true')");

    assertThatThrownBy(() -> keyed(new Column("id", McType.BINARY), List.of()))
        .hasMessageContaining("id is BINARY");
    assertThatThrownBy(() -> Jobs.upsert(connect(), "b", List.of(row((Object) new byte[] {1}))))
        .hasMessageContaining("id is BINARY");
  }

  @Test
  void namesAndCommentsAreCheckedByTheirBytesBeforeAnySql() {
    TableId table = ORIGINAL.sibling("t");
    for (String name : List.of("count(1)", "a b", "é", "列".repeat(43))) {
      assertThatThrownBy(
              () -> connect().ddl().addMissingColumns(table, List.of(new Column(name, McType.INT))))
          .hasMessageContainingAll(name, "alias");
    }
    assertThatThrownBy(() -> keyed(new Column("id", McType.INT, false, "注".repeat(342)), List.of()))
        .hasMessageContainingAll("column id", "1026 bytes");
    assertThat(EMULATOR.sqlRuns()).isEmpty();

    connect()
        .ddl()
        .addMissingColumns(
            table, List.of(new Column("列".repeat(42), McType.INT, true, "注".repeat(341))));
    assertThat(EMULATOR.columns("t")).hasSize(3);
  }

  private static TableDefinition keyed(Column key, List<Column> partitionColumns) {
    return new TableDefinition(
        List.of(key), partitionColumns, List.of(key.name()), null, 0, Map.of());
  }

  private static TableDefinition definitionOf(TableInfo table) {
    return new TableDefinition(
        table.columns(),
        table.partitionColumns(),
        table.fullPrimaryKey(),
        table.comment(),
        Math.max(0, table.lifecycleDays()),
        table.properties());
  }
}
