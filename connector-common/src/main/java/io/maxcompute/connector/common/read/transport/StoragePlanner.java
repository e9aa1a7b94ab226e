package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.split.IndexedSplit;
import io.maxcompute.connector.common.read.split.PartitionSizes;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.RowWidth;
import io.maxcompute.connector.common.read.split.SplitPlanner;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.StorageReads;
import io.maxcompute.connector.common.service.StorageSession;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Opens sessions of the Storage API, each on many partitions. One that is read by rows has a count,
 * so that is preferred. A filter needs the service's own splits instead, and a Delta table may.
 */
public final class StoragePlanner implements SplitPlanner {
  /** The service's limit is not known. The vendor's connector sends as many. */
  private static final int PARTITIONS_IN_A_SESSION = 200;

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

  private record Group(List<PartitionSpec> partitions, PartitionSpec shared) {}

  private final MaxCompute service;
  private final TableInfo table;
  private final List<Column> columns;
  private final Needs needs;
  private final PartitionSizes sizes;
  private final String predicate;
  private final Map<Group, StorageSession> sessions = new ConcurrentHashMap<>();
  private final Map<IndexedSplit, IndexedSplit> counted = new ConcurrentHashMap<>();
  private volatile boolean byRows;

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
    // A filter might apply before a row's changes are merged, and so bring back its old values.
    SafeFilter safe =
        new SafeFilter(
            filter,
            table.columns().stream()
                .filter(columns::contains)
                .filter(
                    column ->
                        !isTransactional()
                            || table.primaryKey().stream()
                                .anyMatch(column.name()::equalsIgnoreCase))
                .toList());
    predicate = safe.isSelective() ? safe.toPredicate() : "";
    byRows = predicate.isEmpty() && table.kind() != TableInfo.Kind.DELTA;
  }

  @Override
  public Transport transport() {
    return Transport.STORAGE;
  }

  /** Why it cannot serve this scan, if that shows without asking. */
  public Optional<String> obstacle(List<PartitionSpec> partitions) {
    if (table.version() != null) {
      return Optional.of("it reads no old versions");
    } else if (table.kind() == TableInfo.Kind.VIEW || table.kind() == TableInfo.Kind.EXTERNAL) {
      return Optional.of("it reads no views and no external tables");
    } else if (partitions.stream().map(table::canonical).distinct().count() < partitions.size()) {
      // If it compared by type, each spelling would select the rows of all.
      return Optional.of("a partition value has several spellings");
    } else if (partitions.stream()
        .flatMap(spec -> spec.values().values().stream())
        .anyMatch(value -> value.contains("/") || value.contains("="))) {
      // A session names its partitions as paths, which cannot escape these.
      return Optional.of("a partition value holds '/' or '='");
    } else if (StorageColumns.narrowest(table.columns()).isEmpty()) {
      return Optional.of("it serves none of the table's columns");
    }
    return columns.stream()
        .filter(column -> !StorageColumns.serves(column.type(), needs.microseconds()))
        .findFirst()
        .map(column -> "it cannot carry every value of " + Columns.describe(List.of(column)));
  }

  /** Whether the number of rows is likely to be known only by reading them. */
  public boolean countsByReading() {
    return !byRows;
  }

  @Override
  public String explain(List<PartitionSpec> partitions, long limit) {
    return byRows ? "" : predicate;
  }

  @Override
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<Group> groups = groups(partitions);
    List<RowRange> ranges = new ArrayList<>();
    List<IndexedSplit> indexed = new ArrayList<>();
    long rows = 0;
    // Under a limit, sessions are opened a few at a time, until they are known to hold enough rows.
    for (int done = 0, step = limit == NO_LIMIT ? groups.size() : 1;
        done < groups.size() && rows < limit;
        done += step, step *= 2) {
      List<Group> some = groups.subList(done, Math.min(groups.size(), done + step));
      List<StorageSession> opened = Threads.lookUpEach(some, this::session);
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
    indexed.forEach(split -> splits.add(withoutSecondRead(split)));
    return splits;
  }

  /**
   * Keys travel with the rows of several partitions. Text in an integer key, and a CHAR's padding,
   * might not arrive as they are.
   */
  private List<Group> groups(List<PartitionSpec> partitions) {
    boolean keysTravel =
        table.partitionColumns().stream()
            .allMatch(
                key ->
                    key.type().kind() != McType.Kind.CHAR
                        && partitions.stream()
                            .allMatch(
                                spec -> PartitionValues.isOfType(key, spec.value(key.name()))));
    if (needs.onePartitionEach() || partitions.size() == 1 || !keysTravel) {
      return partitions.stream().map(spec -> new Group(List.of(spec), spec)).toList();
    }
    return IntStream.iterate(
            0, from -> from < partitions.size(), from -> from + PARTITIONS_IN_A_SESSION)
        .mapToObj(
            from ->
                new Group(
                    List.copyOf(
                        partitions.subList(
                            from, Math.min(partitions.size(), from + PARTITIONS_IN_A_SESSION))),
                    PartitionSpec.NONE))
        .toList();
  }

  private StorageSession session(Group group) {
    StorageSession session = sessions.get(group);
    if (session == null) {
      boolean mode = byRows;
      try {
        session = open(group, mode);
      } catch (ServiceException e) {
        if (!isTransactional() || e.kind() != Failure.PERMANENT) {
          throw e;
        }
        // The vendor's sources disagree on how a transactional table can be split.
        session = open(group, !mode);
        byRows = !mode;
      }
      sessions.put(group, session);
    }
    return session;
  }

  private StorageSession open(Group group, boolean inRanges) {
    List<Column> sent = PartitionKeyColumns.without(columns, group.shared());
    List<Column> asked =
        sent.isEmpty() ? List.of(StorageColumns.narrowest(table.columns()).orElseThrow()) : sent;
    StorageSession session =
        service
            .storage()
            .open(
                new StorageReads.Scan(
                    table, asked, group.partitions(), inRanges ? "" : predicate, inRanges),
                group.shared());
    // Columns are matched by name, so their order does not matter.
    SchemaCheck.forRead(
        table.id(),
        sent,
        session.columns().stream()
            .sorted(Comparator.comparingInt(column -> Columns.indexOf(sent, column.name())))
            .toList());
    return session;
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
    // One listing serves all groups.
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

  /** Leaves out those that a count finds empty or beyond the limit. */
  private List<IndexedSplit> countedIfNeeded(
      List<IndexedSplit> splits, long limit, long rowsBefore) {
    if (!needs.counts() && limit > LONGEST_COUNTED_LIMIT) {
      return splits;
    }
    List<IndexedSplit> all = new ArrayList<>();
    if (limit == NO_LIMIT) {
      all.addAll(Threads.callEach(splits, this::countOnce));
    } else {
      long left = limit - rowsBefore;
      for (int i = 0; i < splits.size() && left > 0; i++) {
        all.add(count(splits.get(i), left));
        left -= all.get(i).rows();
      }
    }
    all.removeIf(split -> split.rows() == 0);
    return all;
  }

  private IndexedSplit countOnce(IndexedSplit split) {
    IndexedSplit known = counted.get(split);
    if (known == null) {
      known = count(split, NO_LIMIT);
      counted.put(split, known);
    }
    return known;
  }

  /** Reads one narrow column, until the split ends or has {@code most} rows. */
  private IndexedSplit count(IndexedSplit split, long most) {
    List<Column> narrow =
        StorageColumns.narrowest(columns.stream().filter(table.columns()::contains).toList())
            .stream()
            .toList();
    Batch batch = new Batch(List.of());
    long rows = 0;
    try (IndexedReader reader = new IndexedReader(service, narrow)) {
      reader.open(split);
      while (rows < most && reader.next(batch)) {
        rows += batch.rowCount();
      }
    }
    return split.counted(Math.min(rows, most), rows >= most);
  }

  /**
   * Once a split is counted, a reader that wants none of its columns has nothing to download. The
   * range takes the split's id, to stay unique.
   */
  private ReadSplit withoutSecondRead(IndexedSplit split) {
    return split.rowCount().isPresent()
            && PartitionKeyColumns.without(columns, split.partition()).isEmpty()
        ? range(split.source(), split.id(), split.rows())
        : split;
  }

  private long storedRows(List<PartitionSpec> partitions) {
    return (table.isPartitioned() ? sizes.of(partitions) : List.of(table.size()))
        .stream().mapToLong(size -> RowWidth.rowsIn(size, table.columns())).sum();
  }

  private long rowBytes() {
    return RowWidth.of(columns, table.columns(), table.size());
  }

  private boolean isTransactional() {
    return table.kind() == TableInfo.Kind.DELTA || table.kind() == TableInfo.Kind.TRANSACTIONAL;
  }
}
