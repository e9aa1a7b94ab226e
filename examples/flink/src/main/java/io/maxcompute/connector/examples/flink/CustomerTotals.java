package io.maxcompute.connector.examples.flink;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * A stream that keeps a Delta table of each customer's balance. The query's changelog inserts and
 * updates rows, and deletes a customer whose refunds bring the balance to zero.
 */
public final class CustomerTotals {
  private CustomerTotals() {}

  public static void main(String[] args) throws Exception {
    TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    // The service takes about one commit a minute for each partition of a Delta table.
    flink.getConfig().set("execution.checkpointing.interval", args.length > 0 ? args[0] : "1 min");
    // The endpoint, the project and the key come from the environment.
    flink.executeSql("CREATE CATALOG mc WITH ('type' = 'maxcompute')");
    flink.useCatalog("mc");
    flink.executeSql(
        """
        CREATE TABLE IF NOT EXISTS customer_totals (
          customer_id BIGINT PRIMARY KEY NOT ENFORCED,
          amount DECIMAL(38, 2))""");
    flink
        .executeSql(
            """
            INSERT INTO customer_totals
            SELECT customer_id, SUM(amount)
            FROM orders /*+ OPTIONS('scan.discovery-interval' = '1 s', 'scan.partition-ready' = 'marker') */
            GROUP BY customer_id
            HAVING SUM(amount) <> 0""")
        .await();
  }
}
