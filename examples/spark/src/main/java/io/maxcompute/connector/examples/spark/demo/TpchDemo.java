package io.maxcompute.connector.examples.spark.demo;

import io.trino.tpch.Distributions;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.types.StructType;

/** Loads TPC-H {@code lineitem}, reads it back, and runs query 1 on it. */
public final class TpchDemo {
  private static final double SCALE = 0.1;
  private static final List<Integer> PARTS = List.of(1, 2, 3, 4);

  /** Comments are cut from this much text. The standard 300 MB takes seconds to make. */
  private static final int TEXT_BYTES = 1 << 20;

  private static final String COLUMNS =
      """
      l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT,
      l_quantity DECIMAL(15,2), l_extendedprice DECIMAL(15,2), l_discount DECIMAL(15,2),
      l_tax DECIMAL(15,2), l_returnflag STRING, l_linestatus STRING, l_shipdate DATE,
      l_commitdate DATE, l_receiptdate DATE, l_shipinstruct STRING, l_shipmode STRING,
      l_comment STRING""";

  private static final String QUERY_1 =
      """
      SELECT l_returnflag, l_linestatus,
        sum(l_quantity) AS sum_qty,
        sum(l_extendedprice) AS sum_base_price,
        sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
        sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
        avg(l_quantity) AS avg_qty,
        avg(l_extendedprice) AS avg_price,
        avg(l_discount) AS avg_disc,
        count(*) AS count_order
      FROM lineitem
      WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL '90' DAY
      GROUP BY l_returnflag, l_linestatus
      ORDER BY l_returnflag, l_linestatus""";

  private TpchDemo() {}

  public static void main(String[] args) throws TableAlreadyExistsException {
    SparkSession spark = RoundTrip.startSpark();
    System.out.println(
        "Spark " + spark.version() + " generates TPC-H lineitem at scale " + SCALE + ".");
    Dataset<Row> source =
        spark.createDataFrame(
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(PARTS, PARTS.size())
                .flatMap(TpchDemo::generate),
            StructType.fromDDL(COLUMNS));
    RoundTrip trip = new RoundTrip(source.localCheckpoint(), "lineitem");
    trip.createTable();
    trip.write();
    Dataset<Row> stored = trip.read();
    System.out.println("Those times include the JVM's warm-up. it/benchmark measures without it.");

    System.out.println("\nTPC-H query 1, on the table in MaxCompute:");
    stored.createOrReplaceTempView("lineitem");
    spark.sql(QUERY_1).show();
    System.exit(trip.check(stored) ? 0 : RoundTrip.EXPLAINED);
  }

  private static Iterator<Row> generate(int part) {
    Distributions distributions = Distributions.getDefaultDistributions();
    LineItemGenerator items =
        new LineItemGenerator(
            SCALE, part, PARTS.size(), distributions, new TextPool(TEXT_BYTES, distributions));
    return StreamSupport.stream(items.spliterator(), false).map(TpchDemo::row).iterator();
  }

  private static Row row(LineItem item) {
    return RowFactory.create(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity()),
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
}
