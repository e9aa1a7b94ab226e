package io.maxcompute.connector.it.spark;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.it.driver.Command;
import io.maxcompute.connector.it.driver.Result;
import io.maxcompute.connector.it.driver.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.DataFrameWriterV2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/**
 * A Spark session. Its further commands stand for the DataFrame API:
 *
 * <ul>
 *   <li>{@code .frame name=N | QUERY} keeps a DataFrame, and makes it a view.
 *   <li>{@code .load name=N; OPTIONS} does so for {@code read().format("maxcompute")}.
 *   <li>{@code .snapshot name=N | QUERY} does so for the rows that the query has now.
 *   <li>{@code .filter name=N | CONDITION} gives rows of a DataFrame that was kept.
 *   <li>{@code .write call=METHOD; table=T; mode=M; partitionBy=KEYS; OPTIONS | QUERY} uses {@code
 *       write()}.
 *   <li>{@code .writeTo call=METHOD; table=T; where=CONDITION; OPTIONS | QUERY} uses {@code
 *       writeTo()}.
 * </ul>
 */
final class SparkCommands extends Session {
  private final SparkSession spark;
  private final Map<String, Dataset<Row>> frames = new HashMap<>();
  private final Map<String, String> settings = new HashMap<>();
  private List<Row> stored = List.of();

  SparkCommands(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  protected @Nullable String set(String key, @Nullable String value) {
    if (value == null) {
      spark.conf().unset(key);
      return settings.remove(key);
    }
    spark.conf().set(key, value);
    return settings.put(key, value);
  }

  @Override
  protected Result run(Command command) {
    SparkSession.setActiveSession(spark);
    switch (command.verb()) {
      case Command.SQL -> {
        Dataset<Row> frame = spark.sql(command.text());
        return frame.columns().length == 0 ? Result.NONE : result(frame, frame.collectAsList());
      }
      case "stored" -> {
        Dataset<Row> table = spark.table(command.argument("table"));
        stored = table.collectAsList();
        return result(table, stored);
      }
      case "filter" -> {
        Dataset<Row> frame =
            requireNonNull(frames.get(command.argument("name"))).filter(command.text());
        return result(frame, frame.collectAsList());
      }
      case "retain" -> retain(command.argument("table"), positions(command));
      case "frame" -> keep(command, spark.sql(command.text()));
      case "load" ->
          keep(command, spark.read().format("maxcompute").options(command.without("name")).load());
      case "snapshot" -> {
        Dataset<Row> frame = spark.sql(command.text());
        keep(command, spark.createDataFrame(frame.collectAsList(), frame.schema()));
      }
      case "write" -> write(command);
      case "writeTo" -> writeTo(command);
      default -> throw new IllegalArgumentException("Spark has no command ." + command.verb());
    }
    return Result.NONE;
  }

  private void keep(Command command, Dataset<Row> frame) {
    frames.put(command.argument("name"), frame);
    frame.createOrReplaceTempView(command.argument("name"));
  }

  private void retain(String table, List<Integer> positions) {
    // The session's overwrite mode is static, so a partition that keeps no row goes too.
    spark
        .createDataFrame(positions.stream().map(stored::get).toList(), spark.table(table).schema())
        .coalesce(1)
        .write()
        .mode("overwrite")
        .insertInto(table);
  }

  private void write(Command command) {
    String table = command.argument("table");
    DataFrameWriter<Row> writer =
        spark
            .sql(command.text())
            .write()
            .mode(command.argument("mode"))
            .options(command.without("call", "table", "mode", "partitionBy"));
    Optional.ofNullable(command.without().get("partitionBy"))
        .ifPresent(keys -> writer.partitionBy(keys.split(",")));
    switch (command.argument("call")) {
      case "save" -> writer.format("maxcompute").save(table);
      case "insertInto" -> writer.insertInto(table);
      case "saveAsTable" -> writer.saveAsTable(table);
      default -> throw new IllegalArgumentException("Cannot call " + command.argument("call"));
    }
  }

  private void writeTo(Command command) {
    DataFrameWriterV2<Row> writer = spark.sql(command.text()).writeTo(command.argument("table"));
    command.without("call", "table", "where").forEach((key, value) -> writer.option(key, value));
    try {
      switch (command.argument("call")) {
        case "append" -> writer.append();
        case "overwritePartitions" -> writer.overwritePartitions();
        case "overwrite" -> writer.overwrite(functions.expr(command.argument("where")));
        default -> throw new IllegalArgumentException("Cannot call " + command.argument("call"));
      }
    } catch (NoSuchTableException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Result result(Dataset<Row> frame, List<Row> rows) {
    return new Result(List.of(frame.columns()), rows.stream().map(SparkRows::fields).toList());
  }
}
