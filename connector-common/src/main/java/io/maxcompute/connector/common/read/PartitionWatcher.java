package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import java.time.Duration;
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
 * Finds the partitions that a stream should read next. The engine keeps what was taken in its
 * checkpoint, by name rather than by position, so a late partition with an early name is read too.
 */
public final class PartitionWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionWatcher.class);
  private static final int VERSION = 1;

  /** Change times are in seconds: a partition younger than this can change and keep its time. */
  private static final Duration SETTLED_AFTER = Duration.ofSeconds(2);

  private static final long UNSETTLED = -1;

  /**
   * A partition that is ready to be read.
   *
   * @param stamp its change time in the listing
   */
  public record Ready(PartitionSpec partition, long stamp) {
    /** What to keep once its splits are planned. */
    public Taken taken(Collection<ReadSplit> splits) {
      return new Taken(partition, stamp, splits.stream().mapToLong(ReadSplit::rows).sum());
    }
  }

  /** A partition that the stream has taken on, and the rows that it had then. */
  public record Taken(PartitionSpec partition, long stamp, long rows) {}

  private final MaxCompute service;
  private final Settings settings;
  private final TableInfo table;
  private final PartitionSpec selection;
  private final Predicate<PartitionSpec> fromStart;

  /** Stamps at which a change was examined already. Losing them only repeats the examination. */
  private final Map<PartitionSpec, Long> examined = new HashMap<>();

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
   * The ready partitions that are not taken yet, in key order. Fails, or warns under {@code
   * scan.late-rows=skip}, when a taken one has changed since.
   */
  public synchronized List<Ready> poll(Collection<Taken> taken) {
    Map<PartitionSpec, Taken> known = new HashMap<>();
    taken.forEach(each -> known.put(each.partition(), each));
    // The marker differs in the last key, so that one cannot narrow the listing.
    boolean complete =
        selection.get(table.partitionColumns().get(table.partitionColumns().size() - 1).name())
            != null;
    List<Partitions.Entry> listed =
        service.partitions().entries(table, complete ? PartitionSpec.NONE : selection);
    Set<PartitionSpec> names =
        listed.stream().map(Partitions.Entry::spec).collect(Collectors.toSet());
    List<Ready> ready = new ArrayList<>();
    for (Partitions.Entry entry : listed) {
      PartitionSpec spec = entry.spec();
      long stamp =
          entry.unchangedFor().compareTo(SETTLED_AFTER) < 0 ? UNSETTLED : entry.modifiedSecond();
      Taken earlier = known.get(spec);
      if (earlier != null) {
        examine(earlier, stamp);
      } else if (!spec.isDoneMarker()
          && spec.matches(selection)
          && fromStart.test(spec)
          && (names.contains(spec.doneMarker()) || isQuiet(entry, stamp))) {
        ready.add(new Ready(spec, stamp));
      }
    }
    ready.sort(
        Comparator.comparing(Ready::partition, PartitionValues.order(table.partitionColumns())));
    return ready;
  }

  public static byte[] toBytes(Collection<Taken> taken) {
    return StoredForm.toBytes(
        VERSION,
        taken,
        (all, stream) ->
            StoredForm.writeList(
                all,
                stream,
                (each, out) -> {
                  each.partition().write(out);
                  out.writeLong(each.stamp());
                  out.writeLong(each.rows());
                }));
  }

  public static List<Taken> fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "the partitions that a stream has read",
        VERSION,
        bytes,
        stream ->
            StoredForm.readList(
                stream, in -> new Taken(PartitionSpec.read(in), in.readLong(), in.readLong())));
  }

  private boolean isQuiet(Partitions.Entry entry, long stamp) {
    if (settings.get(Options.PARTITION_READY) != Options.Readiness.QUIET
        || entry.unchangedFor().compareTo(settings.get(Options.QUIET_PERIOD)) < 0
        || (stamp != UNSETTLED && Long.valueOf(stamp).equals(examined.get(entry.spec())))) {
      return false;
    }
    if (service.partitions().hasRows(table, entry.spec())) {
      return true;
    }
    examined.put(entry.spec(), stamp);
    return false;
  }

  private void examine(Taken earlier, long stamp) {
    PartitionSpec spec = earlier.partition();
    // A count costs a session, so a young partition is examined once it has settled.
    if (stamp == UNSETTLED
        || stamp == examined.getOrDefault(spec, earlier.stamp())
        || stamp == earlier.stamp()) {
      return;
    }
    TablePartition partition = new TablePartition(table.id(), spec);
    Relation relation = new Relation.Table(table);
    long rows =
        new ScanPlanner(service, relation, Projection.of(relation, List.of()))
            .plan(List.of(spec), ScanPlanner.NO_LIMIT, 1).stream().mapToLong(ReadSplit::rows).sum();
    if (rows != earlier.rows()) {
      String facts =
          partition
              + " had "
              + earlier.rows()
              + " rows when the stream read it and has "
              + rows
              + " now";
      if (settings.get(Options.LATE_ROWS) == Options.OnLoss.FAIL) {
        throw new MaxComputeException(
            "Cannot go on with the stream: "
                + facts
                + ". Load the difference separately and restart with scan.late-rows=skip. To prevent this, have"
                + " the writer leave a done marker and set scan.partition-ready=marker, or raise 'scan.quiet-period'.");
      }
      LOG.warn("Skipping late rows: {}.", facts);
    } else if (earlier.stamp() != UNSETTLED) {
      LOG.warn(
          "{} was rewritten or compacted after the stream read it, and still has {} rows. It is not read again.",
          partition,
          rows);
    }
    examined.put(spec, stamp);
  }
}
