package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.http.TransferStats;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/**
 * What the Spark UI shows for a scan. Each metric has a class, since Spark rebuilds it by that
 * name.
 */
public final class TransferMetrics {
  private static final Metric PLANNED = new PlannedRows();
  private static final Metric ROWS = new Rows();
  private static final Metric BYTES = new WireBytes();
  private static final Metric REOPENS = new Reopens();
  private static final Metric RETRIES = new Retries();
  private static final Metric THROTTLED = new Throttled();

  private TransferMetrics() {}

  public static CustomMetric[] ofScan() {
    return new CustomMetric[] {PLANNED, ROWS, BYTES, REOPENS, RETRIES, THROTTLED};
  }

  public static CustomTaskMetric[] valuesOfScan(long rows, TransferStats stats) {
    return new CustomTaskMetric[] {
      new Value(PLANNED.name(), stats.rowsPlanned()),
      new Value(ROWS.name(), rows),
      new Value(BYTES.name(), stats.wireBytes()),
      new Value(REOPENS.name(), stats.reopens()),
      new Value(RETRIES.name(), stats.retries()),
      new Value(THROTTLED.name(), stats.throttledMillis())
    };
  }

  private record Value(String name, long value) implements CustomTaskMetric {}

  private abstract static class Metric extends CustomSumMetric {
    private final String name;
    private final String description;

    Metric(String name, String description) {
      this.name = name;
      this.description = description;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String description() {
      return description;
    }
  }

  public static final class PlannedRows extends Metric {
    public PlannedRows() {
      super("plannedRows", "rows planned");
    }
  }

  public static final class Rows extends Metric {
    public Rows() {
      super("tunnelRows", "rows transferred");
    }
  }

  public static final class WireBytes extends Metric {
    public WireBytes() {
      super("wireBytes", "bytes on the wire");
    }
  }

  public static final class Reopens extends Metric {
    public Reopens() {
      super("reopens", "downloads reopened");
    }
  }

  public static final class Retries extends Metric {
    public Retries() {
      super("retries", "requests retried");
    }
  }

  public static final class Throttled extends Metric {
    public Throttled() {
      super("throttledMillis", "time throttled (ms)");
    }
  }
}
