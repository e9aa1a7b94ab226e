package io.maxcompute.connector.common.service;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CatalogTest extends OnEmulator {
  private static final TableId T = new TableId("demo", null, "t");
  private static final TableId U = new TableId("demo", null, "u");

  @Test
  void aCreatedTableIsDescribedWithItsTextUnchanged() {
    String text = "it's \\ `a`; -- <b> & \"c\"\r\n\t東\u0001";
    List<Column> columns =
        List.of(
            new Column("id", McType.BIGINT, false, text),
            new Column("select", McType.array(McType.STRING)));
    List<Column> keys = List.of(new Column("ds", McType.STRING));
    connect()
        .ddl()
        .create(
            U, new TableDefinition(columns, keys, List.of("id", "ds"), text, 7, Map.of()), false);

    TableInfo table = connect().tables().describe(U);
    assertThat(table)
        .isEqualTo(
            new TableInfo(
                U,
                TableInfo.Kind.DELTA,
                columns,
                keys,
                List.of("id"),
                text,
                7,
                table.size(),
                table.properties()));
  }

  @Test
  void aSchemaIsHonouredOnEveryPath() {
    EMULATOR.createProjectWithSchemas("three", "sales");
    EMULATOR.sql(
        "CREATE TABLE three.`default`.p (id BIGINT, v STRING) PARTITIONED BY (ds STRING);"
            + "CREATE TABLE three.sales.p (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    MaxCompute service = connect("project", "three", "schema", "sales");
    Jobs.write(service, "p", WriteMode.APPEND, List.of(List.of(row(1L, "staged", "a"))));
    Jobs.write(
        connect("project", "three", "schema", "sales", "partition", "ds=b"),
        "p",
        WriteMode.APPEND,
        List.of(Jobs.ids(2, 2)));

    assertThat(Jobs.read(service, "p")).containsExactly(row(1L, "staged", "a"), row(2L, "v2", "b"));
    assertThat(EMULATOR.partitions("three.default.p")).isEmpty();
    Namespaces namespaces = connect("project", "three").namespaces();
    namespaces.create("extra", null);
    assertThat(namespaces.list()).containsExactlyInAnyOrder("default", "sales", "extra");
    namespaces.drop("extra");
    assertThat(namespaces.exists("extra")).isFalse();
    assertThat(service.tables().list(namespaces.resolve("sales")))
        .containsExactly(new Tables.Entry("p", false));
  }

  @Test
  void withoutSchemasNamespacesAreProjects() {
    EMULATOR.createProject("other");
    Namespaces namespaces = connect().namespaces();
    assertThat(namespaces.resolve("other").table("t")).hasToString("other.t");
    assertThat(namespaces.exists("other")).isTrue();
    assertThat(namespaces.exists("nowhere")).isFalse();
  }

  @Test
  void aFailedReplacementLeavesTheOldTable() {
    EMULATOR.insert("t", Jobs.ids(1, 2));
    EMULATOR.sql("CREATE TABLE u (other STRING)");
    on(Operation.SUBMIT_SQL).sql("`u` RENAME").once().inject(Fault.failSql("refused"));
    assertThatThrownBy(() -> connect().ddl().replace(T, U)).hasMessageContaining("refused");
    assertThat(EMULATOR.rows("t")).isEqualTo(Jobs.ids(1, 2));

    connect().ddl().replace(T, U);
    assertThat(EMULATOR.columns("t")).containsExactly("other string");
    assertThat(EMULATOR.tables()).containsExactly("p", "pp", "t");
  }

  @Test
  void losingTheRaceToCreateAPartitionIsNoFailure() {
    on(Operation.SUBMIT_SQL).inject(Fault.run(() -> EMULATOR.addPartitions("p", List.of("ds=a"))));
    on(Operation.SUBMIT_SQL).inject(Fault.failSql("ODPS-0110061: Partition already exists"));
    Jobs.write(connect("partition", "ds=a"), "p", WriteMode.APPEND, List.of(Jobs.ids(1, 2)));
    assertThat(EMULATOR.rows("p", "ds=a")).isEqualTo(Jobs.ids(1, 2));
  }
}
