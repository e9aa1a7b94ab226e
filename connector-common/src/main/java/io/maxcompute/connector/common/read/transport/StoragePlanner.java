package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.split.IndexedSplit;
import io.maxcompute.connector.common.read.split.PartitionSizes;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.transport.StorageSessions.Group;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.StorageReads;
import io.maxcompute.connector.common.service.StorageSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Cuts the sessions of the Storage API into splits. */
public final class StoragePlanner implements SplitPlanner {

  /** Up to this limit, counting the first rows costs less than starting a task for every split. */
  private static final long LONGEST_COUNTED_LIMIT = 100_000;

  /**
   * What the engine needs of the splits.
   *
   * @param counts that each knows its number of rows
   * @param onePartitionEach that each names the one partition of its rows
   * @param microseconds whether timestamps need no more digits than that
   */
  public record Needs(boolean counts, boolean onePartitionEach, boolean microseconds) {}

  private final MaxCompute service;
  private final TableInfo table;
  private final List<Column> columns;
  private final Needs needs;
  private final PartitionSizes sizes;
  private final StorageSessions sessions;
  private final SplitCounter counter;

  /** {@code columns} includes the partition keys that are read. */
  public StoragePlanner(
      MaxCompute service,
      TableInfo table,
      List<Column> columns,
      Filter filter,
      Needs needs,
      PartitionSizes sizes) {
    this.service = service;
    this.table = table;
    this.columns = columns;
    this.needs = needs;
    this.sizes = sizes;
    sessions = new StorageSessions(service, table, columns, filter);
    counter =
        new SplitCounter(service, columns.stream().filter(table.columns()::contains).toList());
  }

  @Override
  public Transport transport() {
    return Transport.STORAGE;
  }

  /** Why the Storage API cannot serve this scan, if that is known without a request. */
  public Optional<String> obstacle(List<PartitionSpec> partitions) {
    return StorageSupport.obstacle(table, columns, partitions, needs.microseconds());
  }

  /** Whether the number of rows is likely to be known only by reading them. */
  public boolean countsByReading() {
    return !sessions.byRows();
  }

  @Override
  public String explain(List<PartitionSpec> partitions, long limit) {
    return sessions.predicate();
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<Group> groups = sessions.groups(partitions, needs.onePartitionEach());
    List<RowRange> ranges = new ArrayList<>();
    List<IndexedSplit> indexed = new ArrayList<>();
    long rows = 0;
    // Under a limit, sessions are opened a few at a time, until they are known to hold enough rows.
    for (int done = 0, step = limit == NO_LIMIT ? groups.size() : 1;
        done < groups.size() && rows < limit;
        done += step, step *= 2) {
      List<Group> some = groups.subList(done, Math.min(groups.size(), done + step));
      List<StorageSession> opened = Threads.lookUpEach(some, sessions::session);
      for (StorageSession session : opened) {
        if (session.byRows()) {
          ranges.add(range(session.source(), session.id(), session.count()));
          rows += session.count();
        }
      }
      for (IndexedSplit split : countedIfNeeded(cut(some, opened, parallelism), limit, rows)) {
        indexed.add(split);
        rows += split.rowCount().orElse(0);
      }
    }
    List<ReadSplit> splits =
        new ArrayList<>(
            new RangeCutter(service.settings(), table.id(), columns)
                .cut(ranges, limit, parallelism));
    indexed.forEach(split -> splits.add(asRangeIfNothingToRead(split)));
    return splits;
  }

  private RowRange range(DownloadSource source, String sessionId, long rows) {
    return new RowRange(source, sessionId, 0, rows, rowBytes(), false);
  }

  /** Gives each task an even share of the service's splits, up to {@code scan.split-size}. */
  private List<IndexedSplit> cut(List<Group> groups, List<StorageSession> opened, int parallelism) {
    long total =
        opened.stream().filter(session -> !session.byRows()).mapToLong(StorageSession::count).sum();
    if (total == 0) {
      return List.of();
    }
    int each =
        (int)
            Math.max(
                1,
                Math.min(
                    service.settings().get(Options.SPLIT_SIZE) / StorageReads.SPLIT_BYTES,
                    (total - 1) / Math.max(1, parallelism) + 1));
    // The result is not used. This call fetches the sizes of all groups with one listing.
    storedRows(groups.stream().flatMap(group -> group.partitions().stream()).toList());
    List<IndexedSplit> splits = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      StorageSession session = opened.get(i);
      long stored = storedRows(groups.get(i).partitions());
      int count = session.byRows() ? 0 : Math.toIntExact(session.count());
      for (int first = 0; first < count; first += each) {
        int end = Math.min(count, first + each);
        long rows = stored * end / count - stored * first / count;
        splits.add(IndexedSplit.of(session, first, end, rows, rows * rowBytes()));
      }
    }
    return splits;
  }

  /**
   * If no column is needed, a counted split need not be read again. It becomes a range without
   * columns, which is never downloaded. The range gets the split's id as its session, to be unique.
   */
  private ReadSplit asRangeIfNothingToRead(IndexedSplit split) {
    return split.rowCount().isPresent()
            && PartitionKeyColumns.without(columns, split.partition()).isEmpty()
        ? range(split.source(), split.id(), split.rows())
        : split;
  }

  private List<IndexedSplit> countedIfNeeded(
      List<IndexedSplit> splits, long limit, long rowsBefore) {
    if (!needs.counts() && limit > LONGEST_COUNTED_LIMIT) {
      return splits;
    }
    return limit == NO_LIMIT
        ? counter.countAll(splits)
        : counter.countFirst(splits, limit - rowsBefore);
  }

  private long storedRows(List<PartitionSpec> partitions) {
    return (table.isPartitioned() ? sizes.of(partitions) : List.of(table.size()))
        .stream().mapToLong(size -> RowWidth.rowsIn(size, table.columns())).sum();
  }

  private long rowBytes() {
    return RowWidth.of(columns, table.columns(), table.size());
  }
}
