package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.upsert.BucketRouter;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Finds the bucket of a Delta table that a row's key belongs to. One thread uses it. */
public final class BucketFields {
  private final BucketRouter router;
  private final int count;
  private final FieldCopier key;

  public BucketFields(RowType declared, TableInfo table, ZoneId zone) {
    router = new BucketRouter(table);
    count = BucketRouter.bucketsOf(table);
    List<Column> columns = BucketRouter.keyOf(table);
    key = new FieldCopier(declared, columns, IntStream.range(0, columns.size()).toArray(), zone);
  }

  public int bucketOf(RowData row) {
    return router.bucketOf(builder -> key.copy(row, builder));
  }

  public int count() {
    return count;
  }
}
