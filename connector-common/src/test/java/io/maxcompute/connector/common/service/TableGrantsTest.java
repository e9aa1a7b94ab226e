package io.maxcompute.connector.common.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.store.Privilege;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A user who has grants on tables, and none on their projects. */
class TableGrantsTest extends OnEmulator {
  @BeforeEach
  void grantTables() {
    EMULATOR.createProject("other");
    EMULATOR.createProjectWithSchemas("lake");
    EMULATOR.sql("CREATE SCHEMA lake.sales; CREATE TABLE lake.sales.t (id BIGINT, v STRING)");
    EMULATOR
        .accounts()
        .add("guest", "guest-key")
        .grantOnlyTables("guest", "demo.t", "demo.p", "lake.sales.t");
  }

  @Test
  void namesMeanProjects() {
    Namespaces names = guest("project", "demo").namespaces();
    assertThat(names.defaultName()).isEqualTo("demo");
    assertThat(names.list()).containsExactly("demo");
    assertThat(names.resolve("DEMO")).isEqualTo(new Namespace("demo", null));
    assertThat(names.resolve("other")).isEqualTo(new Namespace("other", null));
    assertThat(List.of("demo", "other")).allMatch(names::mayExist);
    assertThatThrownBy(() -> names.exists("other")).hasMessageContaining("grant");
  }

  @Test
  void aNameThatNoProjectHasMeansASchema() {
    Namespaces names = guest("project", "lake").namespaces();
    assertThat(names.resolve("sales")).isEqualTo(new Namespace("lake", "sales"));
    assertThat(names.mayExist("sales")).isTrue();
    assertThatThrownBy(() -> names.create("fresh", null)).hasMessageContaining("option 'schema'");
  }

  @Test
  void aConfiguredSchemaMakesEveryNameASchema() {
    Namespaces names = guest("project", "lake", "schema", "sales").namespaces();
    assertThat(names.resolve("other")).isEqualTo(new Namespace("lake", "other"));
    assertThat(names.mayExist("sales")).isTrue();
  }

  @Test
  void aRefusedChangeOfASchemaIsNoSuccess() {
    EMULATOR.accounts().grantOnProject("guest", Privilege.LIST);
    Namespaces names = guest("project", "lake", "schema", "sales").namespaces();
    assertThatThrownBy(() -> names.create("sales", null)).hasMessageContaining("grant");
  }

  @Test
  void aWrongKeyIsNotTakenForAMissingGrant() {
    assertThatThrownBy(() -> connect("access-key-secret", "wrong").namespaces().defaultName())
        .hasMessageContaining("Check 'access-key-id'");
  }

  @Test
  void tablesAreWrittenAndRead() {
    for (String table : List.of("demo.t", "lake.sales.t")) {
      MaxCompute service = guest("project", "demo");
      Jobs.write(service, table, WriteMode.OVERWRITE, List.of(Jobs.ids(1, 2), Jobs.ids(3, 4)));
      assertThat(Jobs.read(service, table)).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 4));
    }
  }

  @Test
  void partitionsAreWrittenDirectlyAndAStagedWriteSaysSo() {
    EMULATOR.addPartitions("p", List.of("ds=a"));
    List<List<List<Object>>> rows = List.of(List.of(List.of(1L, "x", "a")));
    assertThatThrownBy(() -> Jobs.write(guest("project", "demo"), "p", WriteMode.APPEND, rows))
        .hasMessageContaining("sink.mode=direct");
    Jobs.write(guest("sink.mode", "direct"), "p", WriteMode.APPEND, rows);
    assertThat(EMULATOR.count("p")).isOne();
  }

  private static MaxCompute guest(String... pairs) {
    Stream<String> key = Stream.of("access-key-id", "guest", "access-key-secret", "guest-key");
    return connect(Stream.concat(key, Stream.of(pairs)).toArray(String[]::new));
  }
}
