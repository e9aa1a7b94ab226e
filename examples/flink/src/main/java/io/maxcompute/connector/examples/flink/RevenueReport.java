package io.maxcompute.connector.examples.flink;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** A batch job that replaces one day's revenue by region. Takes the day, as {@code 20260101}. */
public final class RevenueReport {
  private RevenueReport() {}

  public static void main(String[] args) throws Exception {
    if (args.length != 1) {
      throw new IllegalArgumentException("Give the day, such as 20260101.");
    }
    DateTimeFormatter format = DateTimeFormatter.BASIC_ISO_DATE;
    String day = LocalDate.parse(args[0], format).format(format);

    TableEnvironment flink = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    // The endpoint, the project and the key come from the environment.
    flink.executeSql("CREATE CATALOG mc WITH ('type' = 'maxcompute')");
    flink.useCatalog("mc");
    flink
        .executeSql(
            """
            INSERT OVERWRITE revenue PARTITION (ds = '%1$s')
            SELECT c.region, COUNT(*), CAST(SUM(o.amount) AS DECIMAL(18, 2))
            FROM orders o JOIN customers c ON o.customer_id = c.id
            WHERE o.ds = '%1$s' AND o.status = 'paid'
            GROUP BY c.region"""
                .formatted(day))
        .await();
  }
}
