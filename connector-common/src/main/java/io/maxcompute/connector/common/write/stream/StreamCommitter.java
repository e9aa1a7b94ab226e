package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.upsert.ChangeChunk;
import io.maxcompute.connector.common.write.upsert.KeptChanges;
import io.maxcompute.connector.common.write.upsert.UpsertLedger;
import io.maxcompute.connector.common.write.upsert.UpsertShare;
import io.maxcompute.connector.common.write.upsert.UpsertShares;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one place where a stream's writers meet. At each checkpoint it uploads their remainders as
 * far as the budget goes, and once the checkpoint is complete it commits the sessions and adds the
 * done markers. One thread uses it.
 *
 * <p>Rows are in its state either as bytes or as a session, never as both. So a restore from any
 * checkpoint publishes each once.
 */
public final class StreamCommitter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamCommitter.class);
  private static final int VERSION = 1;

  /**
   * What is not published yet.
   *
   * @param since when the oldest row was written, or {@link WriterReport#NO_ROWS}
   * @param bytes of the waiting rows and the kept changes, which each checkpoint stores
   */
  public record Backlog(long since, int sessions, long bytes) {}

  /** What one checkpoint publishes. */
  private static final class Commits {
    final List<PendingSession> uploads = new ArrayList<>();
    final List<PendingUpsert> upserts = new ArrayList<>();
    final List<PartitionSpec> done = new ArrayList<>();
    long since = WriterReport.NO_ROWS;

    void addAll(Commits later) {
      uploads.addAll(later.uploads);
      upserts.addAll(later.upserts);
      done.addAll(later.done);
      since = Math.min(since, later.since);
    }
  }

  private final MaxCompute service;
  private final WriteSpec spec;
  private final BlockBudget budget;
  private final String run;
  private final @Nullable DoneSchedule schedule;
  private final WaitingRows waiting;
  private final KeptChanges changes;
  private final NavigableMap<Long, Commits> prepared = new TreeMap<>();
  private final Set<PartitionSpec> unmarked = new LinkedHashSet<>();
  private Commits next = new Commits();
  private boolean restoredOwnState;
  private long stalledMillis;
  private boolean warned;
  private volatile Backlog backlog = new Backlog(WriterReport.NO_ROWS, 0, 0);

  /**
   * @param run the same through every failover, and new each time that the user starts the job
   */
  public StreamCommitter(
      MaxCompute service, WriteSpec spec, Path spoolDirectory, BlockBudget budget, String run) {
    this.service = service;
    this.spec = spec;
    this.budget = budget;
    this.run = run;
    schedule = DoneSchedule.of(service.settings(), spec).orElse(null);
    waiting = new WaitingRows(service, spec);
    changes = new KeptChanges(service, spoolDirectory);
  }

  public void add(PendingSession session) {
    budget.spend();
    addUpload(session);
  }

  /** A session from the state of release 0.1.0, which kept no copy of its changes. */
  public void add(PendingUpsert session) {
    next.upserts.add(session);
    noteWritten(session.target());
  }

  /**
   * Takes what the writers have reported for a checkpoint. Add their changes first, and call {@link
   * #prepare} next.
   */
  public void add(List<UpsertShare> shares, long checkpointId, UpsertLedger.Access ledger) {
    UpsertShares.ofCheckpoint(service, shares, checkpointId, ledger, changes).forEach(this::add);
  }

  public void add(ChangeChunk chunk) {
    changes.add(chunk);
  }

  public void add(HeldRows rows) {
    if (schedule != null) {
      // A partition without a time must fail before a checkpoint stores its rows.
      schedule.isDue(rows.target().partition(), Long.MIN_VALUE);
    }
    waiting.add(rows);
  }

  public void add(WriterReport report) {
    next.since = Math.min(next.since, report.since());
    stalledMillis = Math.max(stalledMillis, report.stalledMillis());
    report
        .published()
        .forEach(partition -> noteWritten(new TablePartition(spec.table().id(), partition)));
  }

  /** Uploads every row that waits. Call it at the end of the input, before the last checkpoint. */
  public void sendAll() {
    send(waiting.oldestFirst());
  }

  /**
   * Settles what the checkpoint publishes. Call {@link #writeState} next.
   *
   * @param watermark one that every writer had reached when it flushed
   */
  public void prepare(long checkpointId, long watermark) {
    measure();
    send(withinBudget());
    if (schedule != null) {
      Set<PartitionSpec> incomplete =
          waiting.oldestFirst().stream()
              .map(rows -> rows.target().partition())
              .collect(Collectors.toSet());
      for (PartitionSpec partition : List.copyOf(unmarked)) {
        if (schedule.isDue(partition, watermark)
            && !incomplete.contains(spec.table().canonical(partition))) {
          unmarked.remove(partition);
          next.done.add(partition);
        }
      }
    }
    close(checkpointId);
  }

  /** Publishes what this checkpoint and all before it prepared. */
  public void commit(long checkpointId) {
    commit(checkpointId, false);
  }

  /**
   * Publishes what the restored checkpoint had prepared, unless an earlier run did. Only here does
   * {@code sink.unknown-session} apply, and only to state that the user started the job from.
   */
  public void commitRestored() {
    close(Long.MIN_VALUE);
    commit(Long.MIN_VALUE, !restoredOwnState);
  }

  /** As of the last checkpoint or commit. Safe from any thread. */
  public Backlog backlog() {
    return backlog;
  }

  public void writeState(OutputStream stream) throws IOException {
    Commits all = merge(prepared.values());
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
    out.writeByte(VERSION);
    out.writeUTF(run);
    out.writeLong(all.since);
    StoredForm.writeList(all.uploads, out, (each, to) -> StoredForm.writeBytes(each.toBytes(), to));
    StoredForm.writeList(all.upserts, out, (each, to) -> StoredForm.writeBytes(each.toBytes(), to));
    StoredForm.writeList(
        waiting.oldestFirst(), out, (each, to) -> StoredForm.writeBytes(each.toBytes(), to));
    StoredForm.writeList(all.done, out, PartitionSpec::write);
    StoredForm.writeList(unmarked, out, PartitionSpec::write);
    changes.write(out);
    out.flush();
  }

  /** Call {@link #commitRestored} next. */
  public void readState(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
    StoredForm.checkVersion("a stream's pending writes", in.readUnsignedByte(), Set.of(VERSION));
    restoredOwnState = in.readUTF().equals(run);
    next.since = in.readLong();
    next.uploads.addAll(
        StoredForm.readList(in, from -> PendingSession.fromBytes(StoredForm.readBytes(from))));
    next.upserts.addAll(
        StoredForm.readList(in, from -> PendingUpsert.fromBytes(StoredForm.readBytes(from))));
    StoredForm.readList(in, from -> HeldRows.fromBytes(StoredForm.readBytes(from)))
        .forEach(waiting::add);
    next.done.addAll(StoredForm.readList(in, PartitionSpec::read));
    unmarked.addAll(StoredForm.readList(in, PartitionSpec::read));
    changes.read(in);
  }

  @Override
  public void close() {
    changes.close();
  }

  private void commit(long checkpointId, boolean maySkip) {
    Map<Long, Commits> complete = prepared.headMap(checkpointId, true);
    Commits all = merge(complete.values());
    Map<Boolean, List<PendingUpsert>> byKept =
        all.upserts.stream().collect(Collectors.partitioningBy(changes::has));
    new CheckpointCommitter(service, maySkip)
        .commit(all.uploads, byKept.getOrDefault(false, List.of()));
    changes.commit(byKept.getOrDefault(true, List.of()));
    if (!all.done.isEmpty()) {
      DoneMarkers.add(service, spec, all.done);
    }
    complete.clear();
    measure();
  }

  /**
   * The oldest partitions that the budget allows. It waits for more only if the rest is too large.
   */
  private List<HeldRows> withinBudget() {
    List<HeldRows> rest = new ArrayList<>(waiting.oldestFirst());
    List<HeldRows> chosen = new ArrayList<>();
    long most = 2 * service.settings().get(Options.BUFFER_SIZE);
    long bytes = waiting.bytes();
    while (!rest.isEmpty() && (budget.available() > 0 || bytes > most)) {
      HeldRows rows = rest.get(0);
      if (budget.available() == 0) {
        stalledMillis += budget.awaitAnother();
        rows = Collections.max(rest, Comparator.comparingLong(HeldRows::bytes));
      }
      budget.spend();
      rest.remove(rows);
      chosen.add(rows);
      bytes -= rows.bytes();
    }
    warnOnceIfStalled(most);
    return chosen;
  }

  private void warnOnceIfStalled(long mostWaiting) {
    if (stalledMillis > 0 && !warned) {
      warned = true;
      int partitions = waiting.oldestFirst().size();
      LOG.warn(
          String.format(
              Locale.ROOT,
              "The stream into %s cannot keep up within the service's limit on blocks, and has held its input back for %.1f s."
                  + " Its budget is one block each %.2f s. A block holds one partition, and the rows of one writer unless they fit the committer:"
                  + " %,d bytes from all writers at a checkpoint, and %,d waiting. Now %,d bytes wait for %d partitions, whose turns take %.0f s."
                  + " Write fewer partitions at once, lower the sink's parallelism, checkpoint less often, or raise 'sink.buffer-size'.",
              spec.table().id(),
              stalledMillis / 1e3,
              budget.secondsPerBlock(),
              mostWaiting / 2,
              mostWaiting,
              waiting.bytes(),
              partitions,
              partitions * budget.secondsPerBlock()));
    }
  }

  private void send(List<HeldRows> chosen) {
    waiting.send(chosen).forEach(this::addUpload);
    chosen.forEach(rows -> next.since = Math.min(next.since, rows.since()));
  }

  private void addUpload(PendingSession session) {
    next.uploads.add(session);
    noteWritten(session.session().target());
  }

  private void noteWritten(TablePartition target) {
    if (schedule != null && target.table().equals(spec.table().id())) {
      unmarked.add(target.partition());
    }
  }

  private void close(long checkpointId) {
    prepared.computeIfAbsent(checkpointId, unused -> new Commits()).addAll(next);
    next = new Commits();
    measure();
  }

  private void measure() {
    Commits all = merge(prepared.values());
    all.addAll(next);
    backlog =
        new Backlog(
            waiting.oldestFirst().stream().mapToLong(HeldRows::since).reduce(all.since, Math::min),
            all.uploads.size() + all.upserts.size(),
            waiting.bytes() + changes.bytes());
  }

  private static Commits merge(Collection<Commits> inOrder) {
    Commits all = new Commits();
    inOrder.forEach(all::addAll);
    return all;
  }
}
