package io.maxcompute.connector.common.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.emulator.Emulator;
import java.util.ArrayList;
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

  Sandbox() {
    String config = System.getProperty("contract.config");
    emulator = config == null ? Emulator.start() : null;
    Map<String, String> options =
        emulator == null ? Map.of("config-file", config) : emulator.options();
    settings =
        Settings.builder()
            .add(options)
            .add(Map.of("retry.timeout", "6 min"))
            .environment(emulator == null ? System.getenv() : Map.of())
            .build();
  }

  String description() {
    return emulator == null
        ? "project " + settings.get(Options.PROJECT) + " at " + settings.get(Options.ENDPOINT)
        : "the emulator";
  }

  MaxCompute connect(String... pairs) {
    Settings changed = settings;
    for (int i = 0; i < pairs.length; i += 2) {
      changed = changed.with(Options.find(pairs[i]).orElseThrow(), pairs[i + 1]);
    }
    return MaxCompute.connect(changed);
  }

  /** Creates a table from its column list on, which expires in a day should the run be killed. */
  TableId table(String definition) {
    TableId table = TableId.parse("connector", settings).temporarySibling("contract");
    tables.add(table);
    String sql = "CREATE TABLE " + table.toSql() + " " + definition + " LIFECYCLE 1";
    connect().sql().run(new Statement("create " + table, sql).on(table));
    return table;
  }

  @Override
  public void close() {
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
