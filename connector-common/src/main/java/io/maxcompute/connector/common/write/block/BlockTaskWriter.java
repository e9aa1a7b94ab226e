package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a task as one block of a shared session, so that a retry replaces all of its rows. */
public final class BlockTaskWriter implements TaskWriter {
  private static final int MOST_PARTITIONS = 10_000;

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

  public BlockTaskWriter(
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
    columns = uploadedColumns(spec);
    dataColumns = spec.table().columns().size();
    buffer = new BlockBuffer<>(service.settings(), columns, handle.maxFieldSize(), spoolDirectory);
    router =
        new PartitionRouter(
            spec,
            spec.table().columns(),
            handle.maxFieldSize(),
            partition -> buffer.beginRow(PartitionSpec.NONE));
  }

  /**
   * The data columns, then the partition values that rows bring, as text. Only a staging table has
   * those.
   */
  public static List<Column> uploadedColumns(WriteSpec spec) {
    return Columns.concat(
        spec.table().columns(),
        spec.dynamicColumns().stream().map(key -> new Column(key.name(), McType.STRING)).toList());
  }

  /** Refuses more partitions than one INSERT writes atomically. */
  public static void checkPartitionCount(WriteSpec spec, int count) {
    if (count > MOST_PARTITIONS) {
      throw new MaxComputeException(
          "Cannot write over %d partitions of %s at once: the service publishes no more together. Split the job, or set sink.mode=direct."
              .formatted(MOST_PARTITIONS, spec.table().id()));
    }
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
      return TaskResult.ofUploads(task, List.of(), written);
    }
    UploadSession session = handle.sessions().get(task / handle.blocksPerSession());
    if (attempt > 0 && isPastCommit(session)) {
      return TaskResult.tooLate(task, written);
    }
    try {
      // A retry without rows must still blank whatever an earlier attempt left.
      PendingSession sent =
          new BlockSender(service)
              .send(
                  session,
                  task % handle.blocksPerSession(),
                  block == null ? BlockSender.emptyBlock(columns) : block,
                  handle.addedColumns(),
                  attempt);
      return TaskResult.ofUploads(task, List.of(sent), written);
    } catch (ServiceException e) {
      if ((e.isNotFound() || e.hasCode("StatusConflict")) && isPastCommit(session)) {
        return TaskResult.tooLate(task, written);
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
    SessionState state = UploadCommit.state(service, session);
    // The commit settles whether the staging table went after a success or after a failure.
    return state.isPastCommit()
        || (state == SessionState.FORGOTTEN && handle.route() == WriteHandle.Route.STAGED);
  }

  private byte[][] dynamicValues(PartitionSpec partition) {
    checkPartitionCount(spec, partitions.size() + 1);
    return spec.dynamicColumns().stream()
        .map(key -> partition.value(key.name()).getBytes(StandardCharsets.UTF_8))
        .toArray(byte[][]::new);
  }
}
