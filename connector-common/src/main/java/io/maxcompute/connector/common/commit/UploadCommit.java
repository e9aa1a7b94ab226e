package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The commit of one upload session. The service commits every finished block and takes no list, so
 * the list is checked before and after.
 */
public final class UploadCommit implements Session {
  private final MaxCompute service;
  private final PendingSession pending;
  private SessionState state;
  private Map<Integer, UploadStatus.Block> blocks = Map.of();

  /** Reads the session's status. */
  public UploadCommit(MaxCompute service, PendingSession pending) {
    this.service = service;
    this.pending = pending;
    state = state();
  }

  /** The state of a session, without its blocks. */
  public static SessionState state(MaxCompute service, UploadSession session) {
    return stateOf(() -> service.uploads().status(session, false));
  }

  /** What the service said last. */
  public SessionState knownState() {
    return state;
  }

  /**
   * @throws OutcomeUnknownException if it may be published
   * @throws PublishedException if it was published with other rows. After any other failure, it is
   *     not published.
   */
  public void commit(Sent earlier) {
    Commit.run(this, earlier, state, service.backoff());
    Optional<String> difference = difference();
    if (difference.isPresent()) {
      throw new PublishedException(
              ("Committed %s with other rows than the job wrote: %s. An abandoned attempt at a task finished during the commit."
                      + " The rows are visible; overwrite them, with sink.mode=staged to rule this out.")
                  .formatted(pending, difference.get()),
              null)
          .permanent();
    }
  }

  /** The blocks with rows that an open session holds beyond those reported. */
  public List<Integer> unreportedBlocks() {
    Set<Integer> reported =
        pending.blocks().stream().map(BlockReceipt::id).collect(Collectors.toSet());
    return blocks.entrySet().stream()
        .filter(
            each ->
                state == SessionState.OPEN
                    && each.getValue().rows() > 0
                    && !reported.contains(each.getKey()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Refuses an open session unless it holds exactly the reported blocks. */
  @Override
  public void verify() {
    Optional<String> difference = state == SessionState.OPEN ? difference() : Optional.empty();
    if (difference.isPresent()) {
      throw new MaxComputeException(
              "Cannot commit %s: %s. An abandoned attempt at a task probably finished late. Run the job again."
                  .formatted(pending, difference.get()))
          .permanent();
    }
  }

  @Override
  public SessionState state() {
    state =
        stateOf(
            () -> {
              UploadStatus status = service.uploads().status(pending.session(), true);
              blocks = status.blocks();
              return status;
            });
    return state;
  }

  /** The reply to a second commit is not defined, so only the status counts. */
  @Override
  public Optional<SessionState> requestCommit() {
    service.uploads().requestCommit(pending.session());
    return Optional.empty();
  }

  @Override
  public boolean isUpsert() {
    return false;
  }

  @Override
  public String toString() {
    return pending.toString();
  }

  private static SessionState stateOf(Supplier<UploadStatus> status) {
    try {
      return SessionState.of(status.get().state());
    } catch (ServiceException e) {
      if (e.isNotFound()) {
        return SessionState.FORGOTTEN;
      }
      if (e.hasCode("StatusConflict")) {
        return SessionState.EXPIRED;
      }
      throw e;
    }
  }

  private Optional<String> difference() {
    Map<Integer, UploadStatus.Block> listed = new HashMap<>(blocks);
    List<String> differences = new ArrayList<>();
    for (BlockReceipt receipt : pending.blocks()) {
      UploadStatus.Block block = listed.remove(receipt.id());
      if (block == null ? receipt.rows() > 0 : !receipt.matches(block)) {
        String found =
            block == null ? "is missing" : "holds " + block.rows() + " rows of another upload";
        differences.add(
            "block %d should hold %d rows but %s".formatted(receipt.id(), receipt.rows(), found));
      }
    }
    listed.forEach(
        (id, block) -> {
          if (block.rows() > 0) {
            differences.add(
                "block %d should be empty but holds %d rows".formatted(id, block.rows()));
          }
        });
    return differences.isEmpty() ? Optional.empty() : Optional.of(ListText.abridged(differences));
  }
}
