package io.maxcompute.connector.examples.launcher;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.Emulator;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Fills the emulator, submits the RevenueReport example, and checks it against its own sums. */
final class FlinkDemo {
  private static final String DAY = "20260101";
  private static final int ORDERS = 200_000;
  private static final int CUSTOMERS = 1_000;
  private static final List<String> REGIONS = List.of("africa", "america", "asia", "europe");

  private record Total(long orders, BigDecimal revenue) {
    Total plus(Total other) {
      return new Total(orders + other.orders, revenue.add(other.revenue));
    }
  }

  private final Emulator emulator;
  private final Map<String, Total> expected = new TreeMap<>();

  FlinkDemo(Emulator emulator) {
    this.emulator = emulator;
  }

  int run(Launcher launcher, Engine engine) throws IOException, InterruptedException {
    fill();
    System.out.printf(
        Locale.ROOT,
        "Flink SQL joins %,d orders with %,d customers and overwrites revenue/ds=%s.%n",
        ORDERS,
        CUSTOMERS,
        DAY);
    int status =
        launcher
            .flinkConfig(Map.of("parallelism.default", "2"))
            .flinkRun(engine, "io.maxcompute.connector.examples.flink.RevenueReport", List.of(DAY))
            .redirectOutput(ProcessBuilder.Redirect.appendTo(launcher.log().toFile()))
            .start()
            .waitFor();
    return status == 0 && check() ? 0 : 1;
  }

  private void fill() {
    emulator.sql(
        """
        CREATE TABLE customers (id BIGINT, name STRING, region STRING);
        CREATE TABLE orders (id BIGINT, customer_id BIGINT, amount DECIMAL(12,2), status STRING)
          PARTITIONED BY (ds STRING);
        CREATE TABLE revenue (region STRING, order_count BIGINT, amount DECIMAL(18,2))
          PARTITIONED BY (ds STRING)""");
    emulator.generate("customers", "", CUSTOMERS, id -> List.of(id, "Customer " + id, region(id)));
    emulator.insert("revenue", "ds=" + DAY, List.of(List.of("stale", 1, 1)));
    emulator.insert("orders", "ds=20251231", List.of(List.of(-1, 1, 1, "paid")));
    Random random = new Random(1);
    List<List<Object>> orders = new ArrayList<>();
    for (long id = 0; id < ORDERS; id++) {
      long customer = random.nextInt(CUSTOMERS);
      BigDecimal amount = BigDecimal.valueOf(random.nextInt(100_000), 2);
      boolean paid = random.nextInt(10) > 0;
      orders.add(List.of(id, customer, amount, paid ? "paid" : "cancelled"));
      if (paid) {
        expected.merge(region(customer), new Total(1, amount), Total::plus);
      }
    }
    emulator.insert("orders", "ds=" + DAY, orders);
  }

  private boolean check() {
    Map<String, Total> found = new TreeMap<>();
    for (List<@Nullable Object> row : emulator.rows("revenue", "ds=" + DAY)) {
      found.merge(
          String.valueOf(row.get(0)),
          new Total((Long) requireNonNull(row.get(1)), (BigDecimal) requireNonNull(row.get(2))),
          Total::plus);
    }
    System.out.printf("%n%-10s %8s %16s%n", "region", "orders", "revenue");
    found.forEach(
        (region, total) ->
            System.out.printf(
                Locale.ROOT, "%-10s %,8d %,16.2f%n", region, total.orders, total.revenue));
    boolean equal = found.equals(expected);
    System.out.println(
        equal
            ? "\nCheck passed: the table equals the sums worked out without Flink."
            : "\nCheck FAILED: expected " + expected);
    return equal;
  }

  private static String region(long customer) {
    return REGIONS.get((int) (customer % REGIONS.size()));
  }
}
