package io.maxcompute.connector.common.write;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A table that changes between the planning of a write and its commit, on each route. */
class SchemaChangeTest extends OnEmulator {
  private static final String COLUMNS = "(a STRING, b STRING) PARTITIONED BY (ds STRING)";

  static Stream<Arguments> changes() {
    return Stream.of("staged", "shared", "direct")
        .flatMap(
            route ->
                Stream.of(
                        "(b STRING, a STRING) PARTITIONED BY (ds STRING)",
                        "(a STRING, b VARCHAR(1)) PARTITIONED BY (ds STRING)",
                        "(a STRING, b STRING) PARTITIONED BY (ds VARCHAR(9))",
                        "(a STRING NOT NULL, b STRING, PRIMARY KEY (a)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')")
                    .flatMap(
                        table ->
                            Stream.of(true, false)
                                .map(early -> Arguments.of(route, table, early))));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void aTableThatWasMadeAnewIsRefused(String route, String table, boolean beforeBegin) {
    Runnable change = () -> EMULATOR.sql("DROP TABLE s; CREATE TABLE s " + table);

    assertThatThrownBy(() -> write(route, change, beforeBegin))
        .hasMessageContaining("demo.s")
        .message()
        .containsAnyOf("schema changed", "Nothing was published");
    assertThat(EMULATOR.rows("s")).isEmpty();
    assertThat(EMULATOR.tables()).containsExactly("p", "pp", "s", "t");
  }

  @ParameterizedTest
  @CsvSource({
    "staged, true",
    "staged, false",
    "shared, true",
    "shared, false",
    "direct, true",
    "direct, false"
  })
  void anAddedColumnIsNull(String route, boolean beforeBegin) {
    write(
        route,
        () -> EMULATOR.sql("ALTER TABLE s ADD COLUMNS (c ARRAY<INT>, d DECIMAL(9,2))"),
        beforeBegin);

    assertThat(EMULATOR.rows("s")).containsExactly(row("A", "B", null, null, "x"));
  }

  private static void write(String route, Runnable change, boolean beforeBegin) {
    EMULATOR.sql("CREATE TABLE s " + COLUMNS);
    boolean shared = route.equals("shared");
    MaxCompute service = shared ? connect("partition", "ds=x") : connect("sink.mode", route);
    WriteSpec spec = Jobs.spec(service, "s", WriteMode.APPEND);
    BatchWrite write = new BatchWrite(service, spec);
    if (beforeBegin) {
      change.run();
    }
    WriteHandle handle = write.begin(1);
    TaskResult result =
        Jobs.attempt(
            service, spec, handle, 0, 0, List.of(shared ? row("A", "B") : row("A", "B", "x")));
    if (!beforeBegin) {
      change.run();
    }
    write.commit(handle, List.of(result));
  }
}
