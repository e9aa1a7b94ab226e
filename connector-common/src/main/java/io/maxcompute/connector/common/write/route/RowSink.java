package io.maxcompute.connector.common.write.route;

import io.maxcompute.connector.common.batch.BatchBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the rows of one task, from one thread. */
public interface RowSink {
  /**
   * Starts a row. Write each of the table's data columns to the builder, at its index in the table,
   * then call {@link #endRow}; or give the row up with {@link BatchBuilder#discardRow}.
   *
   * @param dynamicValues one for each of {@link WriteSpec#dynamicColumns}. The list may be reused.
   *     A generated key may be null, and any other value must be the one that the row's time gives.
   */
  BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues);

  void endRow();
}
