package io.maxcompute.connector.examples.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.sum;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Replaces one day's revenue by region. Takes the day, as {@code 20260101}. A second run gives the
 * same table, and a failed one leaves the day as it was.
 */
public final class NightlyOverwrite {
  private NightlyOverwrite() {}

  public static void main(String[] args) {
    if (args.length != 1) {
      throw new IllegalArgumentException("Give the day, such as 20260101.");
    }
    String partition = "ds=" + args[0];

    // The endpoint, the project and the key come from the environment.
    SparkSession spark = SparkSession.builder().getOrCreate();
    Dataset<Row> orders =
        spark.read().format("maxcompute").option("partition", partition).load("orders");
    Dataset<Row> customers = spark.read().format("maxcompute").load("customers");
    orders
        .where(col("status").equalTo("paid"))
        .join(customers, orders.col("customer_id").equalTo(customers.col("id")))
        .groupBy("region")
        .agg(count("*").as("order_count"), sum("amount").as("amount"))
        .write()
        .format("maxcompute")
        .option("partition", partition)
        .mode("overwrite")
        .save("revenue");
    spark.stop();
  }
}
