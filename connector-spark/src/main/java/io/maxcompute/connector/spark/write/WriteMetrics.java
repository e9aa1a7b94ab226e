package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.http.TransferStats;
import java.io.Serializable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;

/**
 * A write's figures on its stage's page of the Spark UI. They are accumulators because Spark reads
 * a writer's custom metrics before its commit, which is when the upload happens.
 */
final class WriteMetrics implements Serializable {
  private static final long serialVersionUID = 1L;

  private final LongAccumulator rows = named("rows transferred");
  private final LongAccumulator bytes = named("bytes on the wire");
  private final LongAccumulator retries = named("requests retried");
  private final LongAccumulator throttled = named("time throttled (ms)");

  private static LongAccumulator named(String name) {
    return SparkSession.active().sparkContext().longAccumulator("MaxCompute " + name);
  }

  void add(long rowCount, TransferStats stats) {
    rows.add(rowCount);
    bytes.add(stats.wireBytes());
    retries.add(stats.retries());
    throttled.add(stats.throttledMillis());
  }
}
