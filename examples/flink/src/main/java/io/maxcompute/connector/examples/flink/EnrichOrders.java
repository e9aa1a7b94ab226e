package io.maxcompute.connector.examples.flink;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/**
 * A stream that reads each new partition of {@code orders}, looks up its customers, and appends
 * every row exactly once. Rows become visible at each checkpoint.
 */
public final class EnrichOrders {
  private EnrichOrders() {}

  public static void main(String[] args) throws Exception {
    TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    flink.getConfig().set("execution.checkpointing.interval", "5 s");
    // The endpoint, the project and the key come from the environment.
    flink.executeSql("CREATE CATALOG mc WITH ('type' = 'maxcompute')");
    flink.useCatalog("mc");
    flink.executeSql(
        """
        CREATE TEMPORARY VIEW new_orders AS
        SELECT *, PROCTIME() AS seen
        FROM orders /*+ OPTIONS('scan.discovery-interval' = '1 s', 'scan.partition-ready' = 'marker') */""");
    flink
        .executeSql(
            """
            INSERT INTO enriched_orders
            SELECT o.id, c.name, c.region, o.amount, o.ds
            FROM new_orders o
            LEFT JOIN customers
              /*+ OPTIONS('lookup.cache' = 'FULL', 'lookup.full-cache.periodic-reload.interval' = '1 h') */
              FOR SYSTEM_TIME AS OF o.seen AS c
            ON o.customer_id = c.id""")
        .await();
  }
}
