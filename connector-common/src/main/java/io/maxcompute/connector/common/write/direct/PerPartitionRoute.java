package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.partition.StalePartitions;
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

/** Each task opens a session for each of its partitions, and these are committed one by one. */
public final class PerPartitionRoute implements WriteRoute {
  private final MaxCompute service;
  private final WriteSpec spec;

  public PerPartitionRoute(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  @Override
  public WriteHandle begin(int tasks, BlockLayout layout) {
    return new WriteHandle(
        WriteHandle.Route.PER_PARTITION,
        List.of(),
        tasks,
        layout,
        0,
        false,
        StalePartitions.lastChange(service, spec));
  }

  @Override
  public TaskWriter openTask(WriteHandle handle, int task, long attempt, Path spoolDirectory) {
    return new SessionWriter(service, spec, task, spoolDirectory);
  }

  @Override
  public void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    new DirectCommit(service, spec).commit(handle, output, earlier);
  }

  @Override
  public SessionState state(WriteHandle handle, Collection<TaskResult> results) {
    return SessionState.ofAll(
        results.stream()
            .flatMap(result -> result.uploads().stream())
            .map(upload -> UploadCommit.state(service, upload.session()))
            .toList());
  }
}
