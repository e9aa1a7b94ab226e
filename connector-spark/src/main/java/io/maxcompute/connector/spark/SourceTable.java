package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.spark.runtime.Caller;
import io.maxcompute.connector.spark.runtime.InsertClause;
import io.maxcompute.connector.spark.runtime.RelationCache;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table of the format: from {@code load} or {@code save}, a temporary view, or a table in Spark's
 * own catalog.
 */
final class SourceTable extends MaxComputeTable {
  private final boolean isView = Caller.CREATE_VIEW.isCalling();

  SourceTable(
      Settings settings, Relation relation, StructType schema, Map<String, String> options) {
    super(settings, relation, schema, options);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap given) {
    if (isView) {
      // Spark passes the view's own options again, and some of them may be meant for writes.
      return super.newScanBuilder(CaseInsensitiveStringMap.empty());
    }
    RelationCache.refuseOptionsInSql(name(), !added(given).isEmpty());
    return super.newScanBuilder(given);
  }

  @Override
  boolean sparkAppliesItsMode() {
    return false;
  }

  /** For an insert, Spark passes the table's own options, or those of another mention of it. */
  @Override
  Map<String, String> writeOptions(Optional<InsertClause> insert, CaseInsensitiveStringMap passed) {
    return insert
        .map(InsertClause::options)
        .orElseGet(
            () -> Caller.INSERT_INTO.isCalling() ? added(passed) : passed.asCaseSensitiveMap());
  }

  /** Those of a read's or a write's options that do not just repeat the table's. */
  private Map<String, String> added(CaseInsensitiveStringMap passed) {
    Map<String, String> added = new HashMap<>(passed.asCaseSensitiveMap());
    added.entrySet().removeAll(options.entrySet());
    return added;
  }
}
