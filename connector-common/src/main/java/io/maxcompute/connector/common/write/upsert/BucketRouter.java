package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.function.Consumer;

/**
 * Tells an engine's shuffle the bucket of a key, so that each bucket has one writer. It goes by the
 * table's description, before any session exists. Where a session hashes otherwise, a key still has
 * one writer, and only more requests are sent.
 */
public final class BucketRouter {
  private static final String USUAL_BUCKETS = "16";

  private final BatchBuilder key;
  private final Buckets buckets;

  public BucketRouter(TableInfo table) {
    List<Column> columns = keyOf(table);
    key = new BatchBuilder(columns, Long.MAX_VALUE);
    buckets = new Buckets(columns, table.primaryKey(), "", bucketsOf(table));
  }

  public static List<Column> keyOf(TableInfo table) {
    return table.primaryKey().stream()
        .map(name -> table.columns().get(Columns.indexOf(table.columns(), name)))
        .toList();
  }

  public static int bucketsOf(TableInfo table) {
    return Math.max(
        1, Integer.parseInt(table.properties().getOrDefault("write.bucket.num", USUAL_BUCKETS)));
  }

  /**
   * @param write writes the columns of {@link #keyOf}. A key that they cannot hold goes to bucket
   *     zero, whose writer reports it
   */
  public int bucketOf(Consumer<BatchBuilder> write) {
    try {
      write.accept(key);
      key.endRow();
      return buckets.of(key.batch(), 0);
    } catch (BadValueException e) {
      key.discardRow();
      return 0;
    } finally {
      key.reset();
    }
  }
}
