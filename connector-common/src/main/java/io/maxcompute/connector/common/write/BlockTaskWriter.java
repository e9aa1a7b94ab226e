package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a task as one block of a shared session, so that a retry replaces all of its rows. */
final class BlockTaskWriter implements TaskWriter {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final WriteHandle handle;
  private final int task;
  private final long attempt;
  private final List<Column> columns;
  private final int dataColumns;
  private final PartitionRouter router;
  private final BlockBuffer<PartitionSpec> buffer;

  /** For each partition with rows, the values of the staging table's extra columns. */
  private final Map<PartitionSpec, byte[][]> partitions = new LinkedHashMap<>();

  BlockTaskWriter(
      MaxCompute service,
      WriteSpec spec,
      WriteHandle handle,
      int task,
      long attempt,
      Path spoolDirectory) {
    this.service = service;
    this.spec = spec;
    this.handle = handle;
    this.task = task;
    this.attempt = attempt;
    columns = StagedWrite.uploadedColumns(spec);
    dataColumns = spec.table().columns().size();
    buffer = new BlockBuffer<>(service.settings(), columns, handle.maxFieldSize(), spoolDirectory);
    router =
        new PartitionRouter(
            spec,
            spec.table().columns(),
            handle.maxFieldSize(),
            partition -> buffer.beginRow(PartitionSpec.NONE));
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return router.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    PartitionSpec rowPartition = router.place(false);
    if (columns.size() > dataColumns) {
      BatchBuilder row = buffer.beginRow(PartitionSpec.NONE);
      byte[][] values = partitions.computeIfAbsent(rowPartition, this::dynamicValues);
      for (int i = 0; i < values.length; i++) {
        row.column(dataColumns + i).writeBytes(values[i]);
      }
    }
    buffer.endRow();
  }

  @Override
  public TaskResult finish() {
    SpooledBlock block = buffer.finish().get(PartitionSpec.NONE);
    List<PartitionSpec> written = List.copyOf(partitions.keySet());
    if (block == null && attempt == 0) {
      return new TaskResult(task, List.of(), written, false);
    }
    UploadSession session = handle.sessions().get(task / handle.blocksPerSession());
    if (attempt > 0 && isPastCommit(session)) {
      return new TaskResult(task, List.of(), written, true);
    }
    try {
      // A retry without rows must still blank whatever an earlier attempt left.
      BlockReceipt receipt =
          new BlockSender(service)
              .send(
                  session,
                  task % handle.blocksPerSession(),
                  block == null ? BlockSender.emptyBlock(columns) : block,
                  handle.addedColumns(),
                  attempt);
      return new TaskResult(
          task, List.of(new PendingSession(session, List.of(receipt))), written, false);
    } catch (ServiceException e) {
      if ((e.isNotFound() || e.hasCode("StatusConflict")) && isPastCommit(session)) {
        return new TaskResult(task, List.of(), written, true);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    buffer.close();
  }

  /** An engine may run a task again after the commit, when it lost the task's output. */
  private boolean isPastCommit(UploadSession session) {
    try {
      UploadStatus status = service.uploads().status(session, false);
      return status.isCommitted() || status.isCommitting();
    } catch (ServiceException e) {
      // The commit settles whether the staging table went after a success or after a failure.
      if (handle.route() == WriteHandle.Route.STAGED && e.isNotFound()) {
        return true;
      }
      throw e;
    }
  }

  private byte[][] dynamicValues(PartitionSpec partition) {
    if (partitions.size() >= StagedWrite.MOST_PARTITIONS) {
      throw StagedWrite.tooManyPartitions(spec);
    }
    return spec.dynamicColumns().stream()
        .map(key -> partition.value(key.name()).getBytes(StandardCharsets.UTF_8))
        .toArray(byte[][]::new);
  }
}
