package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.TakenPartitions.Taken;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the partitions that a stream should read next, and notices changes to those it has read.
 */
public final class PartitionWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionWatcher.class);

  /** Late rows mostly come within this time, so for that long their error can give both counts. */
  private static final Duration RECENT = Duration.ofDays(2);

  /** The stamp of a partition whose change time had not settled when it was taken. */
  private static final long UNSETTLED = -1;

  /**
   * A partition that is ready to be read.
   *
   * @param stamp its change time in the listing
   */
  public record Ready(PartitionSpec partition, long stamp) {
    /** What to keep once its splits are planned. */
    public Taken taken(Collection<ReadSplit> splits) {
      return new Taken(
          partition,
          stamp,
          ReadSplit.countRows(splits),
          splits.stream().map(ReadSplit::transport).findFirst().orElse(null));
    }
  }

  private record Counted(long stamp, boolean hasRows) {}

  private final MaxCompute service;
  private final Settings settings;
  private final TableInfo table;
  private final PartitionSpec selection;
  private final Predicate<PartitionSpec> fromStart;

  /** Stamps at which a change was examined already. Losing them only repeats the examination. */
  private final Map<PartitionSpec, Long> examined = new HashMap<>();

  private final Map<PartitionSpec, Counted> counted = new HashMap<>();

  private volatile int backlog;
  private volatile int unready;

  /** On the service's clock, as of the last poll that found nothing amiss. */
  private long recentSince;

  public PartitionWatcher(MaxCompute service, Relation relation) {
    if (!(relation instanceof Relation.Table source) || !source.info().isPartitioned()) {
      throw new MaxComputeException(
          "Cannot read "
              + relation
              + " as a stream: a stream follows new partitions, and it has no partition keys");
    }
    this.service = service;
    settings = service.settings();
    table = source.info();
    PartitionSelection option = new PartitionSelection(service, table);
    if (option.followsNewest()) {
      throw new OptionException("Cannot use max_pt() in a stream. Use 'scan.start-partition'.");
    }
    selection = option.fixed();
    PartitionSpec start =
        settings
            .find(Options.START_PARTITION)
            .map(PartitionSpec::parse)
            .map(table::inKeyOrder)
            .orElse(PartitionSpec.NONE);
    Comparator<PartitionSpec> order =
        PartitionValues.order(
            table.partitionColumns().stream()
                .filter(key -> start.get(key.name()) != null)
                .toList());
    fromStart = spec -> order.compare(spec, start) >= 0;
  }

  /**
   * The first {@code most} ready partitions that are wanted and not taken yet, in key order. Fails,
   * or warns under {@code scan.late-rows=skip}, when a taken one has changed since.
   */
  public synchronized List<Ready> poll(
      TakenPartitions taken, Predicate<PartitionSpec> wanted, int most) {
    Map<PartitionSpec, Taken> known = new HashMap<>();
    taken.recent().forEach(each -> known.put(each.partition(), each));
    // The marker differs in the last key, so that one cannot narrow the listing.
    boolean complete =
        selection.get(table.partitionColumns().get(table.partitionColumns().size() - 1).name())
            != null;
    PartitionSpec scope = complete ? PartitionSpec.NONE : selection;
    List<Partitions.Entry> listed = service.partitions().entries(table, scope);
    Set<PartitionSpec> names =
        listed.stream().map(Partitions.Entry::spec).collect(Collectors.toSet());
    Predicate<PartitionSpec> isWanted =
        spec ->
            !known.containsKey(spec)
                && !taken.isOld(spec)
                && table.matches(spec, selection)
                && fromStart.test(spec)
                && wanted.test(spec);
    Predicate<Partitions.Entry> isDue =
        entry ->
            isWanted.test(entry.spec())
                && (names.contains(entry.spec().doneMarker()) || isQuiet(entry));
    if (listed.stream().anyMatch(entry -> !entry.isSettled() && isDue.test(entry))) {
      listed = service.partitions().settledEntries(table, scope, isDue);
    }
    List<Ready> ready = new ArrayList<>();
    Set<PartitionSpec> markers = service.partitions().doneMarkers(table, listed);
    Comparator<Partitions.Entry> order =
        Comparator.comparing(
            Partitions.Entry::spec, PartitionValues.order(table.partitionColumns()));
    int left = 0;
    for (Partitions.Entry entry : listed.stream().sorted(order).toList()) {
      PartitionSpec spec = entry.spec();
      long stamp = stamp(entry);
      Taken earlier = known.get(spec);
      if (earlier != null) {
        examine(earlier, entry);
      } else if (taken.isOld(spec)) {
        if (entry.modifiedSecond() >= taken.oldBefore() && !isExamined(entry)) {
          reportChange(
              entry,
              "it was written on %s, after the stream read it"
                  .formatted(Instant.ofEpochSecond(entry.modifiedSecond())));
        }
      } else if (!markers.contains(spec) && isDue.test(entry)) {
        boolean marked = markers.contains(spec.doneMarker());
        if (ready.size() == most) {
          left += marked || !new Counted(stamp, false).equals(counted.get(spec)) ? 1 : 0;
        } else if (marked || (isQuiet(entry) && hasRows(entry, stamp))) {
          ready.add(new Ready(spec, stamp));
        }
      }
    }
    refuseSeveralSpellings(ready, names);
    counted
        .keySet()
        .removeIf(spec -> known.containsKey(spec) || taken.isOld(spec) || !names.contains(spec));
    examined.keySet().retainAll(names);
    backlog = left;
    if (!listed.isEmpty()) {
      Partitions.Entry any = listed.get(0);
      recentSince = any.modifiedSecond() + any.unchangedFor().minus(RECENT).toSeconds();
    }
    unready =
        (int)
            listed.stream()
                .filter(
                    entry ->
                        !markers.contains(entry.spec())
                            && isWanted.test(entry.spec())
                            && !isDue.test(entry))
                .count();
    return ready;
  }

  /** How many partitions the last poll had no room for. Some may turn out to be empty. */
  public int backlog() {
    return backlog;
  }

  /** How many partitions the last poll left to wait for a done marker or their quiet period. */
  public int unready() {
    return unready;
  }

  /**
   * What to store after a poll. It notes the changes that were skipped, and drops the details of
   * the partitions that have not changed for days.
   *
   * @param taken what that poll was given, and any that it found ready
   * @param keepLast how many of the latest may be read again, and so keep their details
   */
  public synchronized TakenPartitions condense(TakenPartitions taken, int keepLast) {
    TakenPartitions current = taken.withStamps(examined);
    List<Taken> recent = current.recent();
    Set<PartitionSpec> old =
        recent.subList(0, Math.max(0, recent.size() - keepLast)).stream()
            .filter(each -> each.stamp() != UNSETTLED && each.stamp() < recentSince)
            .map(Taken::partition)
            .collect(Collectors.toSet());
    examined.keySet().removeAll(old);
    return current.aged(old, recentSince);
  }

  /**
   * A stream reads each partition by itself. Only Tunnel is known to tell {@code hh=01} from {@code
   * hh=1}. SQL gives the rows of both for each.
   */
  private void refuseSeveralSpellings(List<Ready> ready, Set<PartitionSpec> listed) {
    if (ready.isEmpty()) {
      return;
    }
    Map<PartitionSpec, List<PartitionSpec>> byValue =
        listed.stream().collect(Collectors.groupingBy(table::canonical));
    Relation relation = new Relation.Table(table);
    ScanPlanner planner = new ScanPlanner(service, relation, Projection.of(relation, List.of()));
    for (Ready each : ready) {
      List<PartitionSpec> spellings =
          byValue.getOrDefault(table.canonical(each.partition()), List.of());
      if (spellings.size() > 1
          && planner.transport(List.of(each.partition()), ScanPlanner.NO_LIMIT)
              != Transport.TUNNEL) {
        throw new MaxComputeException(
                "Cannot read %s as a stream: the partitions %s have the same values, and only Tunnel reads them apart. Move their rows into one and drop the others, or set scan.mode=tunnel."
                    .formatted(
                        table.id(),
                        spellings.stream()
                            .map(PartitionSpec::toString)
                            .sorted()
                            .collect(Collectors.joining("; ", "[", "]"))))
            .permanent();
      }
    }
  }

  private boolean isQuiet(Partitions.Entry entry) {
    return settings.get(Options.PARTITION_READY) == Options.Readiness.QUIET
        && entry.unchangedFor().compareTo(settings.get(Options.QUIET_PERIOD)) >= 0;
  }

  /**
   * A stored count above zero saves a session. If it is stale, the partition is read as empty and
   * later rows are still noticed. Any other is checked once for each change.
   */
  private boolean hasRows(Partitions.Entry entry, long stamp) {
    Counted earlier = counted.get(entry.spec());
    if (earlier != null && stamp != UNSETTLED && earlier.stamp() == stamp) {
      return earlier.hasRows();
    }
    boolean hasRows =
        entry
                .size()
                .or(() -> service.partitions().size(new TablePartition(table.id(), entry.spec())))
                .filter(size -> size.rows() > 0)
                .isPresent()
            || RowCounts.hasRows(service, table, entry.spec());
    counted.put(entry.spec(), new Counted(stamp, hasRows));
    return hasRows;
  }

  /**
   * A later change time counts as late rows even at the same count, since an update or an overwrite
   * can keep it.
   */
  private void examine(Taken earlier, Partitions.Entry entry) {
    long before = examined.getOrDefault(entry.spec(), earlier.stamp());
    if (entry.modifiedSecond() == before) {
      return;
    }
    long rows = RowCounts.count(service, table, entry.spec());
    if (rows != earlier.rows() || before != UNSETTLED) {
      reportChange(
          entry,
          rows == earlier.rows()
              ? "it was written again after the stream read it, and still has %d rows"
                  .formatted(rows)
              : "it had %s when the stream read it and has %d now"
                  .formatted(earlier.describeRows(), rows));
    } else {
      examined.put(entry.spec(), stamp(entry));
    }
  }

  private boolean isExamined(Partitions.Entry entry) {
    return examined.getOrDefault(entry.spec(), UNSETTLED) == entry.modifiedSecond();
  }

  private void reportChange(Partitions.Entry entry, String evidence) {
    String facts = new TablePartition(table.id(), entry.spec()) + " has changed: " + evidence;
    if (settings.get(Options.LATE_ROWS) == Options.OnLoss.FAIL) {
      throw new MaxComputeException(
              ("Cannot go on with the stream: %s. Load the difference separately and resume from the last checkpoint with scan.late-rows=skip,"
                      + " which you can remove again once the stream has read another partition. To prevent this, have the writer leave a done marker after its last rows%s.")
                  .formatted(
                      facts,
                      settings.get(Options.PARTITION_READY) == Options.Readiness.QUIET
                          ? " and set scan.partition-ready=marker, or raise 'scan.quiet-period'"
                          : ""))
          .permanent();
    }
    LOG.warn("Skipping late rows: {}.", facts);
    examined.put(entry.spec(), entry.modifiedSecond());
  }

  private static long stamp(Partitions.Entry entry) {
    return entry.isSettled() ? entry.modifiedSecond() : UNSETTLED;
  }
}
