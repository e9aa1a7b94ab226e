package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BatchBuilder;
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

/**
 * Writes a task into its own blocks of a shared session, so that a retry replaces all of its rows.
 */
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
  private final TaskBlocks blocks;

  /** For each partition with rows, the values of the staging table's extra columns. */
  private final Map<PartitionSpec, byte[][]> partitions = new LinkedHashMap<>();

  public BlockTaskWriter(
      MaxCompute service,
      WriteSpec spec,
      WriteHandle handle,
      int task,
      long attempt,
      Path spoolDirectory) {
    this(service, spec, handle, task, attempt, spoolDirectory, TaskBlocks.Pace.USUAL);
  }

  BlockTaskWriter(
      MaxCompute service,
      WriteSpec spec,
      WriteHandle handle,
      int task,
      long attempt,
      Path spoolDirectory,
      TaskBlocks.Pace pace) {
    this.service = service;
    this.spec = spec;
    this.handle = handle;
    this.task = task;
    this.attempt = attempt;
    columns = uploadedColumns(spec);
    dataColumns = spec.table().columns().size();
    blocks = new TaskBlocks(service, handle, task, attempt, columns, spoolDirectory, pace);
    router =
        new PartitionRouter(
            spec, spec.table().columns(), handle.maxFieldSize(), partition -> blocks.row());
  }

  /**
   * The data columns, then the partition values that rows bring, as text. Only a staging table has
   * those.
   */
  public static List<Column> uploadedColumns(WriteSpec spec) {
    if (spec.change() != null) {
      return spec.change().stagedColumns();
    }
    return Columns.concat(
        spec.table().columns(),
        spec.dynamicColumns().stream().map(key -> new Column(key.name(), McType.STRING)).toList());
  }

  /** Refuses more partitions than one INSERT writes atomically. */
  public static void checkPartitionCount(WriteSpec spec, int count) {
    if (count > MOST_PARTITIONS) {
      throw new MaxComputeException(
          "Cannot write over %d partitions of %s at once: the service publishes no more together. Split the job%s."
              .formatted(
                  MOST_PARTITIONS,
                  spec.table().id(),
                  spec.change() == null ? ", or set sink.mode=direct" : ""));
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
      BatchBuilder row = blocks.row();
      byte[][] values = partitions.computeIfAbsent(rowPartition, this::dynamicValues);
      for (int i = 0; i < values.length; i++) {
        row.column(dataColumns + i).writeBytes(values[i]);
      }
    }
    blocks.endRow();
  }

  @Override
  public TaskResult finish() {

    List<PartitionSpec> written = List.copyOf(partitions.keySet());
    UploadSession session = handle.sessionOf(task);
    if (attempt > 0 && isPastCommit(session)) {
      return TaskResult.tooLate(task, written);
    }
    try {
      return blocks.finish(written);
    } catch (ServiceException e) {
      if ((e.isNotFound() || e.hasCode("StatusConflict")) && isPastCommit(session)) {
        return TaskResult.tooLate(task, written);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    blocks.close();
  }

  /** An engine may run a task again after the commit, when it lost the task's output. */
  private boolean isPastCommit(UploadSession session) {
    SessionState state = UploadCommit.state(service, session);
    // A staging table is dropped after a success and after a failure. The commit finds out which it
    // was.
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
