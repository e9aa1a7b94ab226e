package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.TableId;

/**
 * A write failed in its commit, and is certain to have left its table's rows as they were. Its
 * cause is the failure itself.
 */
public final class NotPublishedException extends MaxComputeException {
  private static final long serialVersionUID = 1L;

  NotPublishedException(TableId table, MaxComputeException cause) {
    super(
        "%s Nothing was published to %s by this write.".formatted(cause.getMessage(), table),
        cause);
  }
}
