package io.maxcompute.connector.examples.spark;

import static org.apache.spark.sql.functions.col;

import org.apache.spark.sql.SparkSession;

/**
 * Merges one day's orders into a Delta table of the orders that are still open. Takes the day, as
 * {@code 20260101}. A second run gives the same table, and a failed one changes nothing.
 */
public final class NightlyMerge {
  private NightlyMerge() {}

  public static void main(String[] args) {
    if (args.length != 1) {
      throw new IllegalArgumentException("Give the day, such as 20260101.");
    }
    // The endpoint, the project and the key come from the environment.
    SparkSession spark =
        SparkSession.builder()
            .config("spark.sql.catalog.mc", "io.maxcompute.connector.spark.MaxComputeCatalog")
            .config("spark.sql.defaultCatalog", "mc")
            .getOrCreate();

    spark.table("orders").where(col("ds").equalTo(args[0])).createOrReplaceTempView("day");
    spark.sql(
        """
        MERGE INTO open_orders o USING day d ON o.id = d.id
        WHEN MATCHED AND d.status <> 'open' THEN DELETE
        WHEN MATCHED THEN UPDATE SET amount = d.amount
        WHEN NOT MATCHED AND d.status = 'open' THEN INSERT (id, amount, since) VALUES (d.id, d.amount, d.ds)""");
    spark.stop();
  }
}
