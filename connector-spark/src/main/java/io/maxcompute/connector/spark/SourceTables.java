package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Gives Spark the table or the query that options name. Spark makes one of these for each load or
 * save.
 */
public class SourceTables implements TableProvider {
  /** Spark asks several times, and a query must run once. */
  private final Map<Settings, Relation> resolved = new ConcurrentHashMap<>();

  @Override
  public boolean supportsExternalMetadata() {
    // A write's table then has the DataFrame's own columns, so Spark neither casts nor fills any.
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    Versions.check();
    return SparkTypes.toSpark(resolve(SparkSettings.ofSource(options)).allColumns());
  }

  @Override
  public Transform[] inferPartitioning(CaseInsensitiveStringMap options) {
    return MaxComputeTable.identities(
        Columns.names(resolve(SparkSettings.ofSource(options)).partitionColumns()));
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(properties);
    Settings settings = SparkSettings.ofSource(options);
    return new SourceTable(settings, resolve(settings), schema, properties);
  }

  private Relation resolve(Settings settings) {
    return resolved.computeIfAbsent(
        settings,
        unused -> {
          DriverClient client = new DriverClient(settings);
          return client.cancellably(() -> Relation.resolve(client.service()));
        });
  }
}
