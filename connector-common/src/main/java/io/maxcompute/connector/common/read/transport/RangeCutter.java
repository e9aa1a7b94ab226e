package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.read.split.SplitSizes;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;

/** Turns download sessions into splits. */
final class RangeCutter {
  private static final int MOST_SPLITS = 1_000_000;

  private final Settings settings;
  private final Object relation;
  private final List<Column> columns;

  /**
   * @param relation what is read, for messages
   */
  RangeCutter(Settings settings, Object relation, List<Column> columns) {
    this.settings = settings;
    this.relation = relation;
    this.columns = columns;
  }

  /**
   * All rows of a session. Refuses one whose columns are not those that the job was planned with.
   */
  RowRange whole(DownloadSession session, StoredSize size) {
    SchemaCheck.forRead(
        relation,
        PartitionKeyColumns.without(columns, session.source().partition()),
        session.columns());
    boolean wholeRows =
        session.columns().stream().allMatch(column -> Columns.indexOf(columns, column.name()) >= 0);
    return new RowRange(
        session.source(),
        session.id(),
        0,
        session.rows(),
        RowWidth.of(columns, session.columns(), size),
        wholeRows);
  }

  /** Splits of even size over the first {@code limit} rows. None is empty. */
  List<ReadSplit> cut(List<RowRange> sessions, long limit, int parallelism) {
    List<RowRange> needed = new ArrayList<>();
    long left = limit;
    for (RowRange session : sessions) {
      if (left > 0 && session.rows() > 0) {
        needed.add(session.first(left));
        left -= session.rows();
      }
    }
    long targetBytes = SplitSizes.targetBytes(settings, needed, parallelism);
    List<ReadSplit> splits = new ArrayList<>();
    for (RowRange range : needed) {
      long pieces = (range.rows() - 1) / Math.max(1, targetBytes / range.rowBytes()) + 1;
      if (splits.size() + pieces > MOST_SPLITS) {
        throw new MaxComputeException(
            "Cannot plan the read of %s: it would take over %d splits. Raise 'scan.split-size'."
                .formatted(relation, MOST_SPLITS));
      }
      for (RowRange rest = range; pieces > 0; pieces--) {
        RowRange piece = rest.first((rest.rows() - 1) / pieces + 1);
        splits.add(piece);
        rest = rest.after(piece.rows());
      }
    }
    return splits;
  }
}
