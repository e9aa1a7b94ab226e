package io.maxcompute.connector.examples.spark;

import java.util.Map;
import org.apache.spark.sql.SparkSession;

/**
 * Recomputes revenue for a range of days. Takes the first and the last, as {@code 20260101}. All
 * the days are published together, and other days stay as they are.
 */
public final class Backfill {
  private Backfill() {}

  public static void main(String[] args) {
    if (args.length != 2) {
      throw new IllegalArgumentException("Give the first and the last day, such as 20260101.");
    }
    // The endpoint, the project and the key come from the environment.
    SparkSession spark =
        SparkSession.builder()
            .config("spark.sql.catalog.mc", "io.maxcompute.connector.spark.MaxComputeCatalog")
            .config("spark.sql.defaultCatalog", "mc")
            .config("spark.sql.sources.partitionOverwriteMode", "dynamic")
            .getOrCreate();
    spark.sql(
        """
        INSERT OVERWRITE revenue
        SELECT c.region, count(*), sum(o.amount), o.ds
        FROM orders o JOIN customers c ON o.customer_id = c.id
        WHERE o.ds BETWEEN :from_day AND :to_day AND o.status = 'paid'
        GROUP BY o.ds, c.region""",
        Map.<String, Object>of("from_day", args[0], "to_day", args[1]));
    spark.stop();
  }
}
