package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.Commit;
import io.maxcompute.connector.common.commit.CommitLog;
import io.maxcompute.connector.common.commit.KeepAlive;
import io.maxcompute.connector.common.commit.Sent;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.commit.UpsertCommit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.block.EncodedRows;
import io.maxcompute.connector.common.write.block.SpooledBytes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the changes of a stream's upsert sessions until they are committed. The service may forget
 * a session at its commit, so after a restart only sending the changes again makes sure of them.
 * That is harmless as long as they keep their order, since the last change to a key wins.
 */
public final class KeptChanges implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeptChanges.class);

  private static final int MOST_TRIES = 8;

  /** Begins the id that stands for changes which are in no session that can be committed. */
  private static final String UNSENT = "unsent-";

  private record Stored(ChangesHeader header, SpooledBytes spooled) implements EncodedRows {
    @Override
    public WireFormat format() {
      return header.format();
    }

    @Override
    public long rows() {
      return header.rows();
    }

    @Override
    public long bytes() {
      return spooled.length();
    }

    @Override
    public InputStream open() throws IOException {
      InputStream in = spooled.open();
      ChangesHeader.read(in);
      return in;
    }
  }

  private final MaxCompute service;
  private final Path spoolDirectory;
  private final Map<String, List<SpooledBytes>> bySession = new LinkedHashMap<>();

  public KeptChanges(MaxCompute service, Path spoolDirectory) {
    this.service = service;
    this.spoolDirectory = spoolDirectory;
  }

  public void add(ChangeChunk chunk) {
    List<SpooledBytes> parts =
        bySession.computeIfAbsent(chunk.session(), unused -> new ArrayList<>());
    if (parts.size() == chunk.part()) {
      parts.add(new SpooledBytes(spoolDirectory));
    }
    parts.get(chunk.part()).add(chunk.bytes());
  }

  /** Takes the place of sessions that must not be committed. */
  static PendingUpsert unsent(List<PendingUpsert> spoilt) {
    return spoilt.stream()
        .reduce(
            new PendingUpsert(spoilt.get(0).target(), UNSENT + UUID.randomUUID(), 0, 0),
            PendingUpsert::plus);
  }

  /** Makes the writers' copies, which came under these names, the changes of one session. */
  void join(List<String> names, PendingUpsert session) {
    List<SpooledBytes> parts = new ArrayList<>();
    names.forEach(name -> parts.addAll(Objects.requireNonNull(bySession.remove(name))));
    bySession.put(session.id(), parts);
  }

  /** False for a session from the state of release 0.1.0. */
  public boolean has(PendingUpsert session) {
    return bySession.containsKey(session.id());
  }

  public long bytes() {
    return bySession.values().stream().flatMap(List::stream).mapToLong(SpooledBytes::length).sum();
  }

  /**
   * Publishes the sessions' changes, and then drops them.
   *
   * @param sessions in the order of their flushes; an earlier run may have committed any
   */
  public void commit(List<PendingUpsert> sessions) {
    CommitLog log = new CommitLog();
    List<PendingUpsert> committed = new ArrayList<>();
    try (KeepAlive waiting = new KeepAlive(service, KeepAlive.INTERVAL)) {
      sessions.stream().filter(session -> !isUnsent(session)).forEach(waiting::add);
      sessions.stream()
          .collect(
              Collectors.groupingBy(PendingUpsert::target, LinkedHashMap::new, Collectors.toList()))
          .values()
          .forEach(ofPartition -> committed.addAll(commitInOrder(ofPartition, waiting)));
    }
    log.committed(List.of(), committed);
    for (PendingUpsert session : sessions) {
      Objects.requireNonNull(bySession.remove(session.id())).forEach(SpooledBytes::close);
    }
  }

  public void write(DataOutput out) throws IOException {
    for (Map.Entry<String, List<SpooledBytes>> session : bySession.entrySet()) {
      for (int part = 0; part < session.getValue().size(); part++) {
        InputStream in = session.getValue().get(part).open();
        for (byte[] bytes; (bytes = in.readNBytes(ChangeChunk.MOST_BYTES)).length > 0; ) {
          out.writeBoolean(true);
          StoredForm.writeBytes(new ChangeChunk(session.getKey(), part, bytes).toBytes(), out);
        }
      }
    }
    out.writeBoolean(false);
  }

  public void read(DataInput in) throws IOException {
    while (in.readBoolean()) {
      add(ChangeChunk.fromBytes(StoredForm.readBytes(in)));
    }
  }

  @Override
  public void close() {
    bySession.values().forEach(parts -> parts.forEach(SpooledBytes::close));
    bySession.clear();
  }

  private List<PendingUpsert> commitInOrder(List<PendingUpsert> sessions, KeepAlive waiting) {
    // A commit shows that those before it took place, and sending them again would undo it.
    int first = sessions.size() - 1;
    while (first > 0 && !isPastCommit(sessions.get(first))) {
      first--;
    }
    List<PendingUpsert> committed = new ArrayList<>();
    boolean sendsAgain = false;
    for (PendingUpsert stored : sessions.subList(first, sessions.size())) {
      PendingUpsert session = stored;
      if (isUnsent(stored)) {
        sendsAgain = true;
        session = sendAgain(stored, waiting);
      } else if (sendsAgain) {
        // The service may order changes by their session's age, so later ones get new sessions too.
        UpsertCommitter.abort(service, List.of(stored));
        session = sendAgain(stored, waiting);
      }
      for (int tries = 1; !tryCommit(session, tries == MOST_TRIES); tries++) {
        sendsAgain = true;
        session = sendAgain(stored, waiting);
      }
      committed.add(session);
    }
    return committed;
  }

  private static boolean isUnsent(PendingUpsert session) {
    return session.id().startsWith(UNSENT);
  }

  private boolean isPastCommit(PendingUpsert session) {
    return !isUnsent(session) && new UpsertCommit(service, session).state().isPastCommit();
  }

  /** Returns false if the session has ended without showing that it was committed. */
  private boolean tryCommit(PendingUpsert session, boolean isLastTry) {
    UpsertCommit commit = new UpsertCommit(service, session);
    SessionState state = commit.state();
    try {
      Commit.run(commit, Sent.MAYBE, state, service.backoff());
      return true;
    } catch (MaxComputeException e) {
      if (isLastTry || (!state.hasEndedOtherwise() && !hasEnded(commit, e))) {
        throw e;
      }
      return false;
    }
  }

  /** Leaves the failure as the one to report if the service does not answer. */
  private static boolean hasEnded(UpsertCommit commit, MaxComputeException failure) {
    try {
      return commit.state().hasEndedOtherwise();
    } catch (MaxComputeException e) {
      failure.addSuppressed(e);
      return false;
    }
  }

  private PendingUpsert sendAgain(PendingUpsert gone, KeepAlive waiting) {
    LOG.info(
        "Sending {} changes to {} again, since {}.",
        gone.rows(),
        gone.target(),
        isUnsent(gone)
            ? "a request or a task failed while they were first sent"
            : "the service does not show session " + gone.id() + " as committed");
    List<Stored> parts = new ArrayList<>();
    for (SpooledBytes part : Objects.requireNonNull(bySession.get(gone.id()))) {
      try {
        parts.add(new Stored(ChangesHeader.read(part.open()), part));
      } catch (IOException e) {
        throw new MaxComputeException(
            "Cannot restore the changes of %s: their bytes are damaged (%s)".formatted(gone, e), e);
      }
    }
    UpsertSpec spec =
        parts.get(0).header().specOn(service.tables().describe(gone.target().table()));
    PartitionUpload upload =
        new PartitionUpload(
            service, spec, gone.target(), spoolDirectory, PartitionUpload.PIECE_BYTES, waiting);
    upload.send(parts, false);
    return upload.session();
  }
}
