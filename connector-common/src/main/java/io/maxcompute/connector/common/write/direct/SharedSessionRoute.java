package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.BlockTaskWriter;
import io.maxcompute.connector.common.write.partition.StalePartitions;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteRoute;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * One session on the table or partition, with a range of blocks for each task. It is all or
 * nothing, and runs no INSERT.
 */
public final class SharedSessionRoute implements WriteRoute {
  private final MaxCompute service;
  private final WriteSpec spec;

  public SharedSessionRoute(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  @Override
  public WriteHandle begin(int tasks, BlockLayout layout) {
    long lastChange = StalePartitions.lastChange(service, spec);
    PartitionSpec partition =
        Objects.requireNonNull(
            TargetPartitions.prepare(service, spec, List.of(spec.fixed())).get(spec.fixed()));
    UploadStatus opened =
        service.uploads().open(new TablePartition(spec.table().id(), partition), spec.overwrites());
    return new WriteHandle(
        WriteHandle.Route.SHARED,
        List.of(opened.session()),
        tasks,
        layout,
        opened.maxFieldSize(),
        BlockSender.hasAddedColumns(opened, spec.table().columns()),
        lastChange);
  }

  @Override
  public TaskWriter openTask(WriteHandle handle, int task, long attempt, Path spoolDirectory) {
    return new BlockTaskWriter(service, spec, handle, task, attempt, spoolDirectory);
  }

  @Override
  public void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    new DirectCommit(service, spec).commit(handle, output, earlier);
  }

  @Override
  public SessionState state(WriteHandle handle, Collection<TaskResult> results) {
    return UploadCommit.state(service, handle.sessions().get(0));
  }
}
