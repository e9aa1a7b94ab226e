package io.maxcompute.connector.examples.launcher;

import io.maxcompute.connector.emulator.Emulator;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * {@code examples/demo --serve}: an emulator with TPC-H in it, and the lines that reach it from
 * each client.
 */
public final class Playground {
  private static final double SCALE = 0.01;

  /**
   * TPC-H takes its comments from a pool of text. The standard pool of 300 MB takes seconds to
   * generate.
   */
  private static final int TEXT_BYTES = 1 << 20;

  private static final String INSTRUCTIONS =
      """
      The emulator listens at {endpoint}, with TPC-H in project {project}:
      {tables}.

      PySpark 4. For 3.5, take maxcompute-spark-3.5_2.12.jar:

        pyspark --jars '{dist}/maxcompute-spark-4_2.13.jar'

        mc = {"endpoint": "{endpoint}", "project": "{project}", "access-key-id": "{id}", "access-key-secret": "{secret}"}
        orders = spark.read.format("maxcompute").options(**mc).load("orders")
        orders.groupBy("o_orderstatus").count().write.format("maxcompute").options(**mc).mode("overwrite").save("statuses")
        spark.read.format("maxcompute").options(**mc).load("statuses").show()

      Flink 2, in its folder. For 1.20, take maxcompute-flink-1.20.jar:

        cp '{dist}/maxcompute-flink-2.jar' lib/ && bin/start-cluster.sh && bin/sql-client.sh

        CREATE CATALOG mc WITH ('type' = 'maxcompute', 'endpoint' = '{endpoint}', 'project' = '{project}', 'access-key-id' = '{id}', 'access-key-secret' = '{secret}');
        SET 'execution.runtime-mode' = 'batch';
        SELECT o_orderstatus, COUNT(*) FROM mc.{project}.orders GROUP BY o_orderstatus;

      The tunnel command:

        export MAXCOMPUTE_ENDPOINT={endpoint} MAXCOMPUTE_PROJECT={project} ALIBABA_CLOUD_ACCESS_KEY_ID={id} ALIBABA_CLOUD_ACCESS_KEY_SECRET={secret}
        '{dist}/tunnel' download nation nation.csv

      A JDBC tool, with the driver com.aliyun.odps:odps-jdbc:3.4.2, the user {id} and the password {secret}:

        jdbc:odps:{endpoint}?project={project}&enableLimit=false

      Ctrl-C stops the emulator, which keeps nothing.""";

  private Playground() {}

  public static void main(String[] args) throws InterruptedException {
    Emulator emulator = Emulator.start();
    emulator.behaviour().schemaEvolution(true);
    load(emulator);
    System.out.println(
        INSTRUCTIONS
            .replace("{endpoint}", emulator.endpoint())
            .replace("{project}", Emulator.PROJECT)
            .replace("{id}", Emulator.ACCESS_KEY_ID)
            .replace("{secret}", Emulator.ACCESS_KEY_SECRET)
            .replace("{tables}", String.join(", ", emulator.tables()))
            .replace("{dist}", Engine.root().resolve("target/dist").toString()));
    Thread.currentThread().join();
  }

  private static void load(Emulator emulator) {
    Distributions words = Distributions.getDefaultDistributions();
    TextPool text = new TextPool(TEXT_BYTES, words);
    load(emulator, TpchTable.REGION, new RegionGenerator(words, text));
    load(emulator, TpchTable.NATION, new NationGenerator(words, text));
    load(emulator, TpchTable.SUPPLIER, new SupplierGenerator(SCALE, 1, 1, words, text));
    load(emulator, TpchTable.CUSTOMER, new CustomerGenerator(SCALE, 1, 1, words, text));
    load(emulator, TpchTable.PART, new PartGenerator(SCALE, 1, 1, words, text));
    load(emulator, TpchTable.PART_SUPPLIER, new PartSupplierGenerator(SCALE, 1, 1, text));
    load(emulator, TpchTable.ORDERS, new OrderGenerator(SCALE, 1, 1, words, text));
    load(emulator, TpchTable.LINE_ITEM, new LineItemGenerator(SCALE, 1, 1, words, text));
  }

  private static <E extends TpchEntity> void load(
      Emulator emulator, TpchTable<E> table, Iterable<E> entities) {
    emulator.sql(
        table.getColumns().stream()
            .map(column -> column.getColumnName() + " " + type(column))
            .collect(Collectors.joining(", ", "CREATE TABLE " + table.getTableName() + " (", ")")));
    List<List<Object>> rows = new ArrayList<>();
    entities.forEach(
        entity ->
            rows.add(table.getColumns().stream().map(column -> value(column, entity)).toList()));
    emulator.insert(table.getTableName(), rows);
  }

  private static String type(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "BIGINT";
      case INTEGER -> "INT";
      case DATE -> "DATE";
      case DOUBLE -> "DECIMAL(15,2)";
      case VARCHAR -> "STRING";
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> Long.valueOf(column.getIdentifier(entity));
      case INTEGER -> Integer.valueOf(column.getInteger(entity));
      case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), 2);
      case VARCHAR -> column.getString(entity);
    };
  }
}
