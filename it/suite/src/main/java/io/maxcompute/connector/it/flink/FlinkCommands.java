package io.maxcompute.connector.it.flink;

import io.maxcompute.connector.it.driver.Command;
import io.maxcompute.connector.it.driver.Result;
import io.maxcompute.connector.it.driver.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A Flink session. A streaming query gives the rows that its changelog ends with. The file system
 * connector has no TRUNCATE or DROP PARTITION, so {@code .delete table=T; partition=P | SQL}
 * removes the rows that those partitions had before the SQL, which is optional.
 */
final class FlinkCommands extends Session {
  private final MiniCluster cluster;
  private Configuration config;
  private @Nullable TableEnvironment tables;

  FlinkCommands(Configuration base, MiniCluster cluster) {
    this.cluster = cluster;
    config = new Configuration(base);
  }

  @Override
  protected @Nullable String set(String key, @Nullable String value) {
    String before = config.toMap().get(key);
    if (value == null) {
      config.removeKey(key);
    } else {
      config.setString(key, value);
    }
    return before;
  }

  @Override
  protected Result run(Command command) {
    try {
      switch (command.verb()) {
        case Command.SQL -> {
          return sql(command.text());
        }
        case "stored" -> {
          return files(command).rows();
        }
        case "retain" -> files(command).retain(positions(command)::contains);
        case "delete" -> {
          FileTable before = files(command);
          if (!command.text().isEmpty()) {
            sql(command.text());
          }
          before.delete(
              Command.parsePairs(
                  command.arguments().getOrDefault("partition", "").replace(',', ';')));
        }
        default -> throw new IllegalArgumentException("Flink has no command ." + command.verb());
      }
      return Result.NONE;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Result sql(String text) {
    TableResult result = tables().executeSql(text);
    if (!text.startsWith("SELECT")) {
      result.getJobClient().ifPresent(job -> job.getJobExecutionResult().join());
      return Result.NONE;
    }
    List<Row> rows = new ArrayList<>();
    result.collect().forEachRemaining(change -> apply(change, rows));
    return new Result(
        result.getResolvedSchema().getColumnNames(), rows.stream().map(FlinkRows::fields).toList());
  }

  private static void apply(Row change, List<Row> rows) {
    boolean adds = change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER;
    change.setKind(RowKind.INSERT);
    if (adds) {
      rows.add(change);
    } else if (!rows.remove(change)) {
      throw new IllegalStateException("The changelog retracts a row that it never gave: " + change);
    }
  }

  private FileTable files(Command command) throws IOException {
    CatalogManager catalogs = ((TableEnvironmentInternal) tables()).getCatalogManager();
    UnresolvedIdentifier name = UnresolvedIdentifier.of(command.argument("table"));
    return new FileTable(
        catalogs.getTableOrError(catalogs.qualifyIdentifier(name)).getResolvedTable());
  }

  /** Starts late, because the runtime mode must be set first. */
  private TableEnvironment tables() {
    if (tables == null) {
      tables =
          StreamTableEnvironment.create(
              new StreamExecutionEnvironment(new DirectExecutor(cluster), config, null),
              EnvironmentSettings.newInstance().withConfiguration(config).build());
      config = tables.getConfig().getConfiguration();
    }
    return tables;
  }
}
