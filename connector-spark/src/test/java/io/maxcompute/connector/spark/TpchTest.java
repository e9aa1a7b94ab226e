package io.maxcompute.connector.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The data and the query texts come from Trino's TPC-H library. */
class TpchTest extends SparkFixture {
  private static final double SCALE = 0.01;

  @Test
  void everyQueryGivesTheSameResultAsOnParquet(@TempDir Path files) throws IOException {
    assumeTrue(isSpark4(), "one line of Spark is enough");
    emulator.limits().noRateLimits();
    emulator.behaviour().initiatingPolls(0);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    for (TpchTable<?> table : TpchTable.getTables()) {
      String name = table.getTableName();
      generate(table).coalesce(1).write().parquet(files.resolve(name).toString());
      spark.read().parquet(files.resolve(name).toString()).createOrReplaceTempView(name);
      spark.sql(
          "CREATE TABLE mc.demo."
              + name
              + (name.equals("lineitem") ? " PARTITIONED BY (l_shipmode)" : "")
              + " AS SELECT * FROM "
              + name);
    }
    List<List<String>> expected = runAll();
    TpchTable.getTables().forEach(table -> spark.catalog().dropTempView(table.getTableName()));
    spark.sql("USE mc.demo");

    List<List<String>> actual = runAll();

    for (int i = 0; i < expected.size(); i++) {
      assertThat(actual.get(i)).as("query %d", i + 1).isNotEmpty().isEqualTo(expected.get(i));
    }
    assertThat(emulator.partitions("lineitem")).hasSize(7);
  }

  private List<List<String>> runAll() throws IOException {
    List<List<String>> results = new ArrayList<>();
    for (int number = 1; number <= 22; number++) {
      try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
        results.add(
            sql(
                new String(text.readAllBytes(), UTF_8)
                    .replaceAll("decimal '([\\d.]+)'", "$1")
                    .replaceAll(
                        "(?s)CREATE OR REPLACE VIEW revenue AS(.*?);", "WITH revenue AS ($1)")));
      }
    }
    return results;
  }

  private <E extends TpchEntity> Dataset<Row> generate(TpchTable<E> table) {
    StructType schema = new StructType();
    for (TpchColumn<E> column : table.getColumns()) {
      schema =
          schema.add(
              column.getColumnName(),
              switch (column.getType().getBase()) {
                case IDENTIFIER -> "BIGINT";
                case INTEGER -> "INT";
                case DATE -> "DATE";
                // Sums of decimals do not depend on the order of the rows.
                case DOUBLE -> "DECIMAL(15,2)";
                case VARCHAR -> "STRING";
              });
    }
    List<Row> rows = new ArrayList<>();
    for (E entity : table.createGenerator(SCALE, 1, 1)) {
      rows.add(
          RowFactory.create(
              table.getColumns().stream().map(column -> value(column, entity)).toArray()));
    }
    return spark.createDataFrame(rows, schema);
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
