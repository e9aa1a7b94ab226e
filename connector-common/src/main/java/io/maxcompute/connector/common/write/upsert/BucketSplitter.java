package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.service.UpsertStatus;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.block.BlockBuffer;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Sorts a partition's spooled changes into the request bodies that one session expects. */
final class BucketSplitter {
  static final Column OPERATION = new Column("__operation", McType.TINYINT);
  static final byte UPSERT = 'U';
  static final byte DELETE = 'D';

  private static final List<Column> TRAILING_COLUMNS =
      List.of(
          new Column("__version", McType.BIGINT),
          new Column("__app_version", McType.BIGINT),
          OPERATION,
          new Column("__key_cols", McType.array(McType.BIGINT)),
          new Column("__value_cols", McType.array(McType.BIGINT)));

  /**
   * One request. Without a {@link KeyedCut}, a bucket's are numbered in the order of their rows.
   */
  record Piece(int bucket, long number) {}

  private final List<Column> requestColumns;
  private final int dataColumns;
  private final int operationColumn;
  private final int updatedIdsColumn;
  private final long[] updatedIds;
  private final boolean[] isCharKey;
  private final Buckets buckets;
  private final long[] bucketBytes;
  private final IntPredicate takesBucket;
  private final @Nullable SequenceFilter sequence;

  BucketSplitter(UpsertSpec spec, UpsertStatus session, IntPredicate takesBucket) {
    this.takesBucket = takesBucket;
    sequence = spec.sequence() == null ? null : new SequenceFilter(spec.table(), spec.sequence());
    List<Column> written = spec.table().columns();
    requestColumns =
        Columns.concat(
            session.columns().stream()
                .map(column -> new Column(column.name(), column.type()))
                .toList(),
            TRAILING_COLUMNS);
    dataColumns = written.size();
    operationColumn = requestColumns.lastIndexOf(OPERATION);
    updatedIdsColumn = requestColumns.size() - 1;
    SchemaCheck.forWrite(spec.table().id(), written, session.columns());
    updatedIds = spec.isPartial() ? columnIds(spec, session) : new long[0];
    isCharKey = new boolean[dataColumns];
    for (int i = 0; i < dataColumns; i++) {
      isCharKey[i] = written.get(i).type().kind() == McType.Kind.CHAR && spec.isKey(written.get(i));
    }
    buckets = new Buckets(written, session.hashKey(), session.hasher(), session.slots().size());
    bucketBytes = new long[session.slots().size()];
  }

  /** The columns of the spool that {@link #split} takes its changes from. */
  static List<Column> spooledColumns(TableInfo table) {
    return Columns.concat(table.columns(), List.of(OPERATION));
  }

  List<Column> requestColumns() {
    return requestColumns;
  }

  void split(Batch changes, BlockBuffer<Piece> into, long pieceBytes, @Nullable KeyedCut cut) {
    long rowBytes = changes.sizeInBytes() / changes.rowCount();
    for (int row = 0; row < changes.rowCount(); row++) {
      int bucket = buckets.of(changes, row);
      if (!takesBucket.test(bucket) || (sequence != null && !sequence.keeps(changes, row))) {
        continue;
      }
      long number =
          cut == null
              ? bucketBytes[bucket] / pieceBytes
              : buckets.partOf(changes, row, cut.pieces());
      copy(changes, row, into.beginRow(new Piece(bucket, number)));
      into.endRow();
      bucketBytes[bucket] += rowBytes;
    }
  }

  private void copy(Batch changes, int row, BatchBuilder into) {
    for (int i = 0; i < dataColumns; i++) {
      Vector vector = changes.column(i);
      if (isCharKey[i]) {
        into.column(i)
            .writeBytes(vector.bytes(), vector.offset(row), Buckets.unpaddedLength(vector, row));
      } else {
        into.copy(i, vector, row);
      }
    }
    byte operation = changes.column(dataColumns).getByte(row);
    into.column(operationColumn).writeLong(operation);
    ColumnWriter ids = into.column(updatedIdsColumn);
    ids.begin();
    if (operation == UPSERT) {
      for (long id : updatedIds) {
        ids.element().writeLong(id);
      }
    }
    ids.end();
  }

  private static long[] columnIds(UpsertSpec spec, UpsertStatus session) {
    List<String> ids =
        spec.updated().stream()
            .map(
                column ->
                    session.columnIds().get(Columns.indexOf(session.columns(), column.name())))
            .toList();
    if (!session.allowsPartialUpdates() || ids.contains("")) {
      throw new MaxComputeException(
          "Cannot upsert only "
              + Columns.names(spec.updated())
              + " into "
              + spec.table().id()
              + ": the table does not allow partial updates. Write every column, or set its property acid.partial.fields.update.enable=true.");
    }
    return ids.stream().mapToLong(Long::parseLong).toArray();
  }
}
