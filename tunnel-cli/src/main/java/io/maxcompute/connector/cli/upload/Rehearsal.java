package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.RowSink;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes rows as a writer does, with the same checks, and forgets them. */
final class Rehearsal implements RowSink {
  private static final int KEPT_BYTES = 256 * 1024;

  private final BatchBuilder builder;

  Rehearsal(List<Column> columns, long maxFieldSize) {
    builder = new BatchBuilder(columns, maxFieldSize);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return builder;
  }

  @Override
  public void endRow() {
    builder.endRow();
    if (builder.sizeInBytes() > KEPT_BYTES) {
      builder.reset();
    }
  }
}
