package io.maxcompute.connector.spark.runtime;

import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The streaming query that this thread runs, of which Spark tells a source nothing. */
public final class RunningQuery {
  private RunningQuery() {}

  /** True also where this version of Spark does not let us see the query. */
  public static boolean mayHaveWatermark() {
    SparkSession session = SparkSession.active();
    String id = session.sparkContext().getLocalProperty("sql.streaming.queryId");
    try {
      // The class of a running query has moved between packages, so it is known by its method.
      Map<UUID, ?> queries = session.sharedState().activeStreamingQueries();
      Object query = id == null ? null : queries.get(UUID.fromString(id));
      return query == null
          || hasWatermark((LogicalPlan) query.getClass().getMethod("analyzedPlan").invoke(query));
    } catch (ReflectiveOperationException | LinkageError unknown) {
      return true;
    }
  }

  private static boolean hasWatermark(LogicalPlan plan) {
    return plan.nodeName().contains("Watermark")
        || ScalaCollections.toJava(plan.children()).stream().anyMatch(RunningQuery::hasWatermark);
  }
}
