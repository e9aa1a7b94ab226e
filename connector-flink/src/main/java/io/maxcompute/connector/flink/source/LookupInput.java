package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.api.common.io.NonParallelInput;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.io.GenericInputSplit;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Loads Flink's full lookup cache. Every load plans anew, so {@code max_pt()} follows the table.
 */
public final class LookupInput extends GenericInputFormat<RowData> implements NonParallelInput {
  private static final long serialVersionUID = 1L;

  private final ScanSpec scan;
  private transient @Nullable Load load;

  private static final class Load {
    final Iterator<MaxComputeSplit> splits;
    final ScanReader reader;
    final BatchRows rows;
    final TypeSerializer<RowData> copies;
    PartitionSpec partition = PartitionSpec.NONE;
    int next;
    int size;

    Load(MaxCompute service, ScanSpec scan, List<MaxComputeSplit> planned) {
      Projection projection = scan.projection(planned.get(0));
      splits = planned.iterator();
      reader = new ScanReader(service, projection.download());
      rows = new BatchRows(projection, scan.fields(), scan.zone());
      copies = InternalTypeInfo.of(scan.fields()).toSerializer();
    }

    boolean hasNext() {
      while (next == size) {
        if (rows.refill(reader, partition)) {
          next = 0;
          size = rows.size();
        } else if (splits.hasNext()) {
          ReadSplit split = splits.next().split();
          partition = split.partition();
          reader.open(split);
        } else {
          return false;
        }
      }
      return true;
    }
  }

  public LookupInput(ScanSpec scan) {
    this.scan = scan;
  }

  @Override
  public void open(GenericInputSplit split) {
    MaxCompute service = MaxCompute.connect(scan.settings());
    List<MaxComputeSplit> planned =
        Restarts.endingIfPermanent(
            () -> scan.plan(service, ScanKind.BY_PARTITION, partition -> true, 1));
    load = planned.isEmpty() ? null : new Load(service, scan, planned);
  }

  @Override
  public boolean reachedEnd() {
    try {
      return load == null || !load.hasNext();
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
  }

  /** Copying the row here converts its values, so a bad one shows where it can end the job. */
  @Override
  public RowData nextRecord(RowData reuse) {
    Load current = Objects.requireNonNull(load);
    return Restarts.endingIfPermanent(() -> current.copies.copy(current.rows.row(current.next++)));
  }

  @Override
  public void close() {
    if (load != null) {
      load.reader.close();
      load = null;
    }
  }
}
