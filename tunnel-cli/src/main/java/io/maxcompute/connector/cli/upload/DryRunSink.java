package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.block.PartitionRouter;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks rows as a writer does, and then discards them. */
final class DryRunSink implements RowSink {
  private static final int KEPT_BYTES = 256 * 1024;

  private final BatchBuilder builder;
  private final PartitionRouter router;

  DryRunSink(WriteSpec spec, long maxFieldSize) {
    List<Column> columns = spec.table().columns();
    BatchBuilder rows = new BatchBuilder(columns, maxFieldSize);
    builder = rows;
    router = new PartitionRouter(spec, columns, maxFieldSize, partition -> rows);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return router.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    router.place(false);
    builder.endRow();
    if (builder.sizeInBytes() > KEPT_BYTES) {
      builder.reset();
    }
  }
}
