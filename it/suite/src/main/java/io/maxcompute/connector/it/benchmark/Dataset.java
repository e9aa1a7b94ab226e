package io.maxcompute.connector.it.benchmark;

import io.maxcompute.connector.emulator.Emulator;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The benchmark's tables. Each has a second table, a tenth of its size, for warming up. */
enum Dataset {
  LINEITEM(
      "lineitem",
      """
      l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT,
      l_quantity DECIMAL(15,2), l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2),
      l_tax DECIMAL(15,2), l_returnflag STRING, l_linestatus STRING, l_shipdate DATE,
      l_commitdate DATE, l_receiptdate DATE, l_shipinstruct STRING, l_shipmode STRING,
      l_comment STRING""") {
    @Override
    Stream<List<@Nullable Object>> rows(double scale) {
      return StreamSupport.stream(new LineItemGenerator(scale, 1, 1).spliterator(), false)
          .map(Dataset::lineItem);
    }
  },

  /** It has a TIMESTAMP column, so it travels in the record format. */
  EVENTS(
      "events",
      """
      id BIGINT, user_id BIGINT, happened TIMESTAMP, score DOUBLE, tags ARRAY<STRING>,
      counters MAP<STRING,BIGINT>, place STRUCT<city:STRING,zip:INT>, body STRING""") {
    @Override
    Stream<List<@Nullable Object>> rows(double scale) {
      return LongStream.range(0, Math.round(scale * 1_000_000)).mapToObj(Dataset::event);
    }
  };

  private static final int ROWS_PER_INSERT = 65_536;

  final String table;
  final String smallTable;

  /** Valid in MaxCompute and Spark, and for {@code lineitem} in Flink. */
  final String columns;

  Dataset(String table, String columns) {
    this.table = table;
    this.smallTable = table + "_small";
    this.columns = columns;
  }

  abstract Stream<List<@Nullable Object>> rows(double scale);

  /** Fills both tables, unless they exist. */
  void load(Emulator emulator, double scale) {
    if (!emulator.tables().contains(table)) {
      load(emulator, table, scale);
      load(emulator, smallTable, scale / 10);
    }
  }

  /** Creates an empty table of this shape, in place of any of that name. */
  void create(Emulator emulator, String name) {
    emulator.sql("DROP TABLE IF EXISTS " + name + "; CREATE TABLE " + name + " (" + columns + ")");
  }

  /** English-like text, which compresses as the comments of TPC-H do. */
  static String text(SplittableRandom random, int length) {
    TextPool pool = TextPool.getDefaultTextPool();
    int start = random.nextInt(pool.size() - length);
    return pool.getText(start, start + length);
  }

  private void load(Emulator emulator, String name, double scale) {
    create(emulator, name);
    List<List<@Nullable Object>> chunk = new ArrayList<>();
    for (Iterator<List<@Nullable Object>> rows = rows(scale).iterator(); rows.hasNext(); ) {
      chunk.add(rows.next());
      if (chunk.size() == ROWS_PER_INSERT || !rows.hasNext()) {
        emulator.insert(name, chunk);
        chunk.clear();
      }
    }
  }

  private static List<@Nullable Object> lineItem(LineItem item) {
    return Emulator.row(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        (long) item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity() * 100, 2),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        LocalDate.ofEpochDay(item.getShipDate()),
        LocalDate.ofEpochDay(item.getCommitDate()),
        LocalDate.ofEpochDay(item.getReceiptDate()),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }

  private static List<@Nullable Object> event(long id) {
    SplittableRandom random = new SplittableRandom(id);
    List<@Nullable Object> row =
        Emulator.row(
            id,
            random.nextLong(1_000_000),
            Instant.ofEpochSecond(1_767_225_600 + id, random.nextInt(1_000_000) * 1000L),
            random.nextDouble(),
            random.ints(random.nextInt(5), 0, 100).mapToObj(tag -> "tag" + tag).toList(),
            Map.of("counter" + random.nextInt(10), random.nextLong(1000)),
            List.of("city" + random.nextInt(500), random.nextLong(100_000)),
            text(random, random.nextInt(100, 700)));
    for (int column = 1; column < row.size(); column++) {
      if (random.nextInt(10) == 0) {
        row.set(column, null);
      }
    }
    return row;
  }
}
