package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.CommitLog;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Publishing;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.partition.StalePartitions;
import io.maxcompute.connector.common.write.route.JobOutput;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Commits sessions that are open on the table itself. */
final class DirectCommit {
  private final MaxCompute service;
  private final WriteSpec spec;

  DirectCommit(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
  }

  void commit(WriteHandle handle, JobOutput output, Sent earlier) {
    CommitLog log = new CommitLog();
    TableId table = spec.table().id();
    StalePartitions stale =
        Publishing.lookingBack(
            table,
            earlier,
            () -> new StalePartitions(service, spec, output.partitions(), handle.lastChange()));
    if (output.rerun()) {
      awaitEarlierCommit(output.sessions().get(0));
    } else {
      List<PendingSession> sessions =
          output.rows() > 0 || spec.overwrites() ? output.sessions() : List.of();
      refuseSharedPartitions(sessions);
      List<UploadCommit> commits =
          Publishing.lookingBack(
              table,
              earlier,
              () -> Threads.callEach(sessions, each -> new UploadCommit(service, each)));
      if (commits.stream().allMatch(commit -> commit.knownState() == SessionState.OPEN)) {
        commits.forEach(UploadCommit::verify);
        spec.checkSchema(service);
        stale.checkUnchanged();
      }
      if (handle.route() == WriteHandle.Route.SHARED && output.rows() == 0 && spec.overwrites()) {
        commitEmptiness(sessions.get(0), commits.get(0), earlier);
      } else {
        Publishing.oneByOne(
            table,
            sessions.stream().map(DirectCommit::partition).toList(),
            i -> commits.get(i).commit(earlier));
      }
      log.committed(sessions, List.of());
    }
    stale.empty();
    DoneMarkers.add(service, spec, output.partitions());
  }

  /** The earlier commit checked its own blocks; this run's results say nothing about them. */
  private void awaitEarlierCommit(PendingSession pending) {
    try {
      Backoff waits = service.backoff();
      UploadStatus status = service.uploads().status(pending.session(), false);
      while (status.isCommitting() && !waits.isOver()) {
        waits.poll("commit " + pending.session());
        status = service.uploads().status(pending.session(), false);
      }
      if (!status.isCommitted()) {
        throw new MaxComputeException("Its status is '" + status.state() + "'.");
      }
    } catch (MaxComputeException e) {
      throw new OutcomeUnknownException(
          "Cannot confirm an earlier attempt to commit "
              + pending.session()
              + ": outcome unknown. Check the table before running the job again. "
              + e.getMessage(),
          e);
    }
  }

  /** Whether an overwrite without any block empties its target is not documented; so send one. */
  private void commitEmptiness(PendingSession pending, UploadCommit commit, Sent earlier) {
    if (commit.knownState() == SessionState.OPEN) {
      new BlockSender(service)
          .send(pending.session(), 0, BlockSender.emptyBlock(spec.table().columns()), false, 0);
    }
    commit.commit(earlier);
    TablePartition target = pending.session().target();
    long rows;
    try {
      rows = service.downloads().open(target).rows();
    } catch (MaxComputeException e) {
      if (e instanceof ServiceException refusal && refusal.isDenied()) {
        // An account may write what it may not read. The commit itself is confirmed.
        return;
      }
      throw new PublishedException(
          "The empty overwrite of "
              + target
              + " is committed, but could not be checked. "
              + e.getMessage(),
          e);
    }
    if (rows > 0) {
      throw new PublishedException(
          "The empty overwrite of "
              + target
              + " is committed, but "
              + rows
              + " rows are there now. Unless another job just wrote them, truncate it.",
          null);
    }
  }

  private void refuseSharedPartitions(List<PendingSession> sessions) {
    Set<PartitionSpec> partitions = new HashSet<>();
    for (PendingSession pending : sessions) {
      if (!partitions.add(partition(pending)) && spec.overwrites()) {
        throw new MaxComputeException(
            "Cannot overwrite "
                + pending.session().target()
                + " with sink.mode=direct: several tasks have rows for it, and each would replace the others'."
                + " Leave 'sink.mode' at auto.");
      }
    }
  }

  private static PartitionSpec partition(PendingSession pending) {
    return pending.session().target().partition();
  }
}
