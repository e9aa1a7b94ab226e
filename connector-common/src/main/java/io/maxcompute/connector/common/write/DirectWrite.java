package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Commits sessions that are open on the table itself. */
final class DirectWrite {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final SessionCommitter committer;

  DirectWrite(MaxCompute service, WriteSpec spec) {
    this.service = service;
    this.spec = spec;
    committer = new SessionCommitter(service);
  }

  void commit(WriteHandle handle, JobOutput output) {
    FollowUp followUp = new FollowUp(service, spec, output.partitions());
    if (handle.route() == WriteHandle.Route.PER_PARTITION) {
      commitEach(output.sessions());
    } else if (output.rerun()) {
      awaitEarlierCommit(output.sessions().get(0));
    } else if (output.rows() > 0) {
      committer.commit(output.sessions().get(0));
    } else if (spec.overwrites()) {
      commitEmptiness(output.sessions().get(0));
    }
    followUp.run();
  }

  /** The earlier commit checked its own blocks; this run's results say nothing about them. */
  private void awaitEarlierCommit(PendingSession pending) {
    try {
      Backoff waits = service.http().backoff();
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
  private void commitEmptiness(PendingSession pending) {
    if (service.uploads().status(pending.session(), false).isOpen()) {
      new BlockSender(service)
          .send(pending.session(), 0, BlockSender.emptyBlock(spec.table().columns()), false, 0);
    }
    committer.commit(pending);
    TablePartition target = pending.session().target();
    long rows;
    try {
      rows = spec.table().kind().isDownloadable() ? service.downloads().open(target).rows() : 0;
    } catch (ServiceException e) {
      if (e.isDenied()) {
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

  private void commitEach(List<PendingSession> sessions) {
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
    List<UploadStatus> statuses =
        Threads.callEach(sessions, each -> service.uploads().status(each.session(), true));
    for (int i = 0; i < sessions.size(); i++) {
      committer.verify(sessions.get(i), statuses.get(i));
    }
    Publishing.oneByOne(
        spec.table().id(),
        sessions.stream().map(DirectWrite::partition).toList(),
        i -> committer.commit(sessions.get(i), statuses.get(i)));
  }

  private static PartitionSpec partition(PendingSession pending) {
    return pending.session().target().partition();
  }
}
