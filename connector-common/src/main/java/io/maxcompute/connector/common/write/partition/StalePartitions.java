package io.maxcompute.connector.common.write.partition;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.ListText;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.RowCounts;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Partitions;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that an overwrite must empty because it has no rows for them. The service cannot
 * do that in the step that publishes the rows, so it is done afterwards.
 *
 * <p>It also cannot empty a partition on a condition. So the change times are compared before each
 * step, and a partition that another job has filled since this write began is never emptied.
 */
public final class StalePartitions {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final Set<PartitionSpec> written;
  private final long lastChange;

  /**
   * @param lastChange from {@link #lastChange}
   */
  public StalePartitions(
      MaxCompute service, WriteSpec spec, Set<PartitionSpec> written, long lastChange) {
    this.service = service;
    this.spec = spec;
    this.written = written.stream().map(spec.table()::canonical).collect(Collectors.toSet());
    this.lastChange =
        lastChange == WriteHandle.NOT_RECORDED ? lastChange(service, spec) : lastChange;
  }

  /**
   * The latest change time among the partitions that the write may have to empty. Any later change
   * has a greater one.
   */
  public static long lastChange(MaxCompute service, WriteSpec spec) {
    if (!canOccur(spec)) {
      return 0;
    }
    List<Partitions.Entry> listed = service.partitions().entries(spec.table(), spec.fixed());
    if (needsExactTimes(spec, listed) && !listed.stream().allMatch(Partitions.Entry::isSettled)) {
      listed = service.partitions().settledEntries(spec.table(), spec.fixed(), entry -> true);
    }
    return listed.stream().mapToLong(Partitions.Entry::modifiedSecond).max().orElse(0);
  }

  /** SQL may pad a CHAR key, so a staged write can itself add a second spelling. */
  private static boolean needsExactTimes(WriteSpec spec, List<Partitions.Entry> listed) {
    return emptiesAll(spec)
        || spec.table().partitionColumns().stream()
            .anyMatch(key -> key.type().kind() == McType.Kind.CHAR)
        || listed.stream()
            .anyMatch(entry -> !spec.table().canonical(entry.spec()).equals(entry.spec()));
  }

  /** Refuses to publish if another job has filled one of them. */
  public void checkUnchanged() {
    List<PartitionSpec> filled = filledSince(unwritten(list()), lastChange);
    if (!filled.isEmpty()) {
      throw new MaxComputeException(
              ("Cannot overwrite %s: another job has written to these partitions since this one began, and the overwrite would empty them: %s."
                      + " Run the jobs one after the other, or overwrite only the partitions that get rows.")
                  .formatted(spec.table().id(), ListText.full(filled)))
          .permanent();
    }
  }

  /** Call it only once the new rows are published. */
  public void empty() {
    List<Partitions.Entry> before = afterPublishing("the partitions that got no rows", this::list);
    List<Partitions.Entry> stale = stale(before);
    List<PartitionSpec> unchanged =
        stale.stream()
            .filter(entry -> entry.modifiedSecond() <= lastChange)
            .map(Partitions.Entry::spec)
            .toList();
    List<PartitionSpec> filled =
        afterPublishing(
            ListText.full(stale.stream().map(Partitions.Entry::spec).toList()),
            () -> {
              clear(unchanged);
              return filledSince(stale, lastChange);
            });
    if (!filled.isEmpty()) {
      throw conflict(
          "these partitions, which the overwrite must empty, keep its rows: "
              + ListText.full(filled));
    }
    if (!unchanged.isEmpty()) {
      checkWrittenRemain(before, Set.copyOf(unchanged));
    }
  }

  /** Checks an earlier attempt's work, when it is no longer certain which partitions it wrote. */
  public void confirmEmpty() {
    List<PartitionSpec> filled = filledSince(stale(list()), Long.MIN_VALUE);
    if (!filled.isEmpty()) {
      throw notEmptied(ListText.full(filled), null);
    }
  }

  /**
   * Another overwrite may have run in full while this one waited for its TRUNCATE. Then each has
   * emptied the other's rows.
   */
  private void checkWrittenRemain(List<Partitions.Entry> before, Set<PartitionSpec> stale) {
    Map<PartitionSpec, Long> times =
        before.stream()
            .filter(entry -> !stale.contains(entry.spec()))
            .collect(
                Collectors.toMap(
                    Partitions.Entry::spec, Partitions.Entry::modifiedSecond, Math::max));
    List<PartitionSpec> emptied;
    try {
      emptied =
          list().stream()
              .filter(this::isWritten)
              .filter(
                  entry ->
                      entry.modifiedSecond() > times.getOrDefault(entry.spec(), Long.MAX_VALUE))
              .map(Partitions.Entry::spec)
              .filter(partition -> !hasRows(partition))
              .toList();
    } catch (MaxComputeException e) {
      throw new PublishedException(
          "The new rows of %s are published, but could not be checked afterwards. %s"
              .formatted(spec.table().id(), e.getMessage()),
          e);
    }
    if (!emptied.isEmpty()) {
      throw conflict(
          "it has emptied "
              + ListText.full(emptied)
              + " again, while this one may have emptied that job's partitions");
    }
  }

  /**
   * A second spelling in a Delta table is dropped, because an upsert could not tell which one holds
   * a key.
   */
  private void clear(List<PartitionSpec> partitions) {
    Predicate<PartitionSpec> isDropped =
        partition ->
            spec.table().kind() == TableInfo.Kind.DELTA
                && written.contains(spec.table().canonical(partition));
    service
        .ddl()
        .truncatePartitions(
            spec.table().id(), partitions.stream().filter(isDropped.negate()).toList());
    service.ddl().dropPartitions(spec.table().id(), partitions.stream().filter(isDropped).toList());
  }

  private static boolean canOccur(WriteSpec spec) {
    return emptiesAll(spec)
        || (spec.overwrites()
            && spec.table().partitionColumns().stream()
                .anyMatch(PartitionValues::hasSeveralSpellings));
  }

  /**
   * Whether every partition without new rows must be emptied. Otherwise only the other spellings of
   * a written partition are, such as {@code hh=01} beside {@code hh=1}.
   */
  private static boolean emptiesAll(WriteSpec spec) {
    return spec.mode() == WriteMode.OVERWRITE && !spec.dynamicColumns().isEmpty();
  }

  private List<Partitions.Entry> list() {
    return canOccur(spec) ? service.partitions().entries(spec.table(), spec.fixed()) : List.of();
  }

  /** Of several spellings of a written value, the new rows are in the one that changed last. */
  private List<Partitions.Entry> stale(List<Partitions.Entry> listed) {
    Map<PartitionSpec, Long> latest =
        listed.stream()
            .filter(this::isWritten)
            .collect(Collectors.toMap(this::value, Partitions.Entry::modifiedSecond, Math::max));
    Stream<Partitions.Entry> otherSpellings =
        listed.stream()
            .filter(
                entry ->
                    entry.modifiedSecond() < latest.getOrDefault(value(entry), Long.MIN_VALUE));
    return Stream.concat(unwritten(listed).stream(), otherSpellings).toList();
  }

  private List<Partitions.Entry> unwritten(List<Partitions.Entry> listed) {
    return listed.stream().filter(entry -> emptiesAll(spec) && !isWritten(entry)).toList();
  }

  private boolean isWritten(Partitions.Entry entry) {
    return written.contains(value(entry));
  }

  private PartitionSpec value(Partitions.Entry entry) {
    return spec.table().canonical(entry.spec());
  }

  /** A partition that has changed and is empty needs nothing more. */
  private List<PartitionSpec> filledSince(List<Partitions.Entry> entries, long second) {
    return entries.stream()
        .filter(entry -> entry.modifiedSecond() > second)
        .map(Partitions.Entry::spec)
        .filter(this::hasRows)
        .toList();
  }

  private boolean hasRows(PartitionSpec partition) {
    try {
      return RowCounts.hasRows(service, spec.table(), partition, ScanKind.OF_A_WRITE);
    } catch (ServiceException e) {
      // An account may have the right to write but not to read, so assume rows.
      if (e.isDenied()) {
        return true;
      }
      throw e;
    }
  }

  private <T> T afterPublishing(String partitions, Supplier<T> step) {
    try {
      return step.get();
    } catch (MaxComputeException e) {
      throw notEmptied(partitions, e);
    }
  }

  private PublishedException notEmptied(String partitions, @Nullable MaxComputeException cause) {
    return new PublishedException(
        "The new rows of %s are published, but these partitions, which the overwrite must empty, may still hold old rows: %s. Run the job again, or truncate them.%s"
            .formatted(
                spec.table().id(), partitions, cause == null ? "" : " " + cause.getMessage()),
        cause);
  }

  private MaxComputeException conflict(String facts) {
    return new PublishedException(
            "The new rows of %s are published, but another job wrote to the table at the same time, and %s. Run again the job whose rows should stay."
                .formatted(spec.table().id(), facts),
            null)
        .permanent();
  }
}
