package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Runs statements in MaxCompute from a Spark job. */
@PublicApi
public final class MaxComputeSql {
  private MaxComputeSql() {}

  /**
   * Runs one statement, at most once, and waits for it. Cancelling the caller's job group stops it.
   *
   * @param options the connector's options, over the session's {@code spark.maxcompute.*} settings
   * @return the id of the statement's instance
   */
  public static String run(SparkSession session, String sql, Map<String, String> options) {
    Versions.check();
    return run(SparkSettings.ofCatalog(session, options), sql);
  }

  static String run(Settings settings, String sql) {
    DriverClient client = new DriverClient(settings);
    return client.cancellablyAtOnce(() -> client.service().sql().execute(sql)).id();
  }
}
