package io.maxcompute.connector.common.write.direct;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.CommitErrors;
import io.maxcompute.connector.common.commit.CommitLog;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UploadCommit;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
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
        CommitErrors.readState(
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
          CommitErrors.readState(
              table,
              earlier,
              () -> Threads.callEach(sessions, each -> new UploadCommit(service, each)));
      if (commits.stream().allMatch(commit -> commit.knownState() == SessionState.OPEN)) {
        commits.forEach(UploadCommit::verify);
        spec.checkSchema(service);
        stale.checkUnchanged();
      }
      if (handle.route() == WriteHandle.Route.SHARED && output.rows() == 0 && spec.overwrites()) {
        commitEmptyOverwrite(sessions.get(0), commits.get(0), earlier);
      } else {
        CommitErrors.commitInTurn(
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
      SessionState state = UploadCommit.state(service, pending.session());
      while (state == SessionState.COMMITTING && !waits.isOver()) {
        waits.poll("commit " + pending.session());
        state = UploadCommit.state(service, pending.session());
      }
      if (state != SessionState.COMMITTED) {
        throw new MaxComputeException("It is not shown as committed: " + state.describe() + ".");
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

  /**
   * The service does not say that an overwrite without a block empties its target, so this sends an
   * empty block.
   */
  private void commitEmptyOverwrite(PendingSession pending, UploadCommit commit, Sent earlier) {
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
        // An account may have the right to write but not to read. The commit itself is confirmed.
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
