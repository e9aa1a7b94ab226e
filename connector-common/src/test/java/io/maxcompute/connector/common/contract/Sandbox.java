package io.maxcompute.connector.common.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.emulator.Emulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Temporary tables in the project of the config file that {@code -Dcontract.config} names, or
 * without it in an emulator. Only that property leads these tests off this machine.
 */
final class Sandbox implements AutoCloseable {
  private final @Nullable Emulator emulator;
  private final Settings settings;
  private final List<TableId> tables = new ArrayList<>();
  private final List<TableId> views = new ArrayList<>();

  Sandbox() {
    String config = System.getProperty("contract.config");
    emulator = config == null ? Emulator.start() : null;
    if (emulator != null) {
      emulator.behaviour().dateTransform(true).schemaSyntaxByDefault(true);
    }
    Map<String, String> options =
        emulator == null ? Map.of("config-file", config) : emulator.options();
    settings =
        Settings.builder()
            .add(options)
            .add(Map.of("retry.timeout", "6 min"))
            .environment(emulator == null ? System.getenv() : Map.of())
            .build();
  }

  boolean isEmulator() {
    return emulator != null;
  }

  MaxCompute connect(String... pairs) {
    Map<String, String> changes = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      changes.put(pairs[i], pairs[i + 1]);
    }
    return MaxCompute.connect(
        Settings.builder().add(settings).add(changes).environment(Map.of()).build());
  }

  /** Lets time pass in the service. */
  void pass(Duration time) throws InterruptedException {
    if (emulator == null) {
      Thread.sleep(time.toMillis());
    } else {
      emulator.clock().advance(time);
    }
  }

  /** Runs a statement in which {@code %s} stands for the table. */
  void run(TableId table, String sql) {
    connect().sql().run(new Statement("probe " + table, sql.formatted(table.toSql())).on(table));
  }

  boolean holdsExactly(TableId table, List<List<Object>> expected) {
    List<List<Object>> actual = Jobs.read(connect(), table.toString());
    return actual.size() == expected.size() && actual.containsAll(expected);
  }

  TableId view(TableId table) {
    TableId view = table.sibling(table.name() + "_view");
    views.add(view);
    run(view, "CREATE VIEW %s AS SELECT * FROM " + table.toSql());
    return view;
  }

  /** Creates a table from its column list on, which expires in a day should the run be killed. */
  TableId table(String definition, Column... needingSettings) {
    TableId table = TableId.parse("connector", settings).temporarySibling("contract");
    tables.add(table);
    String sql = "CREATE TABLE " + table.toSql() + " " + definition + " LIFECYCLE 1";
    connect()
        .sql()
        .run(new Statement("create " + table, sql).on(table).using(List.of(needingSettings)));
    return table;
  }

  @Override
  public void close() {
    views.forEach(
        view -> connect().cleanUp("drop " + view, brief -> run(view, "DROP VIEW IF EXISTS %s")));
    tables.forEach(
        table -> connect().cleanUp("drop " + table, brief -> brief.ddl().dropIfExists(table)));
    try {
      assertThat(tables).noneMatch(table -> connect().tables().find(table).isPresent());
    } finally {
      if (emulator != null) {
        emulator.close();
      }
    }
  }
}
