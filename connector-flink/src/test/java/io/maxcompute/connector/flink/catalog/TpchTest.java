package io.maxcompute.connector.flink.catalog;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.flink.FlinkTest;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

/**
 * The data and the query texts come from Trino's TPC-H library. DuckDB gives the expected results,
 * from a copy of the rows that passes through neither the emulator nor the connector.
 */
class TpchTest extends FlinkTest {
  private static final double SCALE = 0.002;

  @Test
  void queriesGiveTheSameResultsAsDuckDb() throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement duckDb = connection.createStatement()) {
      for (TpchTable<?> table :
          List.of(TpchTable.CUSTOMER, TpchTable.ORDERS, TpchTable.LINE_ITEM)) {
        load(table, duckDb);
      }
      TableEnvironment tables = sql();
      run(tables, "ALTER TABLE lineitem RENAME TO flat");
      String columns =
          emulator.columns("flat").stream()
              .sorted(Comparator.comparing(column -> column.startsWith("l_shipmode")))
              .collect(Collectors.joining(", "));
      run(tables, "CREATE TABLE lineitem (" + columns + ") PARTITIONED BY (l_shipmode)");
      String names = String.join(", ", tables.from("flat").getResolvedSchema().getColumnNames());
      run(tables, "INSERT INTO lineitem (" + names + ") SELECT " + names + " FROM flat");
      assertThat(emulator.partitions("lineitem")).hasSize(7);

      for (int number : List.of(12, 1, 3, 6)) {
        String select = text(number);
        assertThat(
                collect(tables, select).stream()
                    .map(
                        found ->
                            shown(
                                IntStream.range(0, found.getArity())
                                    .mapToObj(found::getField)
                                    .toList())))
            .as("query %d", number)
            .isNotEmpty()
            .containsExactlyElementsOf(expected(duckDb, select));
        if (number == 12) {
          assertThat(downloaded("lineitem")).containsOnly("l_shipmode=MAIL", "l_shipmode=SHIP");
        }
      }
    }
  }

  private <E extends TpchEntity> void load(TpchTable<E> table, Statement duckDb)
      throws IOException, SQLException {
    String name = table.getTableName();
    String create =
        table.getColumns().stream()
            .map(column -> column.getColumnName() + " " + type(column))
            .collect(Collectors.joining(", ", "CREATE TABLE " + name + " (", ")"));
    List<List<Object>> rows = new ArrayList<>();
    for (E entity : table.createGenerator(SCALE, 1, 1)) {
      rows.add(row(table.getColumns().stream().map(column -> value(column, entity)).toArray()));
    }
    emulator.sql(create);
    emulator.insert(name, rows);
    Path file =
        Files.write(
            directory.resolve(name),
            rows.stream()
                .map(each -> each.stream().map(Object::toString).collect(Collectors.joining("|")))
                .toList());
    duckDb.execute(create);
    duckDb.execute("COPY " + name + " FROM '" + file + "' (DELIMITER '|', HEADER false)");
  }

  private static String text(int number) throws IOException {
    try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
      return new String(text.readAllBytes(), UTF_8).replaceAll("decimal '([\\d.]+)'", "$1");
    }
  }

  private static List<String> expected(Statement duckDb, String select) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (ResultSet result = duckDb.executeQuery(select)) {
      while (result.next()) {
        List<Object> values = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          values.add(result.getObject(i));
        }
        rows.add(shown(values));
      }
    }
    return rows;
  }

  /** Flink's averages have six decimals, and DuckDB's are doubles. */
  private static String shown(List<Object> values) {
    return values.stream()
        .map(
            value ->
                value instanceof Number
                    ? new BigDecimal(value.toString()).setScale(6, RoundingMode.HALF_UP)
                    : value)
        .toList()
        .toString();
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "BIGINT";
      case INTEGER -> "INT";
      case DATE -> "DATE";
      // Sums of decimals do not depend on the order of the rows.
      case DOUBLE -> "DECIMAL(10,2)";
      case VARCHAR -> "STRING";
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
      case VARCHAR -> column.getString(entity);
    };
  }
}
