package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens one scan's sessions and cuts them into splits. Planning again reuses the sessions. */
public final class ScanPlanner {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(ScanPlanner.class);

  /** Below this, another task costs more than it gains. */
  private static final long SMALLEST_USEFUL_SPLIT = 8 << 20;

  /** What opening a request costs, in bytes that could have been read meanwhile. */
  private static final long OPEN_COST = 1 << 20;

  private static final int MOST_SPLITS = 1_000_000;

  private record Opened(DownloadSession session, long rowBytes) {}

  private record Select(List<PartitionSpec> partitions, long limit) {}

  private final MaxCompute service;
  private final Relation relation;
  private final List<Column> columns;
  private final Map<PartitionSpec, Opened> sessions = new ConcurrentHashMap<>();
  private final Map<Select, Opened> results = new ConcurrentHashMap<>();
  private volatile boolean downloadRefused;

  /** Sends nothing yet. */
  public ScanPlanner(MaxCompute service, Relation relation, Projection projection) {
    this.service = service;
    this.relation = relation;
    columns = projection.download();
    FormatChoice.of(service.settings(), columns);
  }

  /**
   * Splits that hold every row of the partitions, or the first {@code limit} rows. None is empty.
   *
   * @param parallelism how many tasks can run at once; a small scan is spread over them
   */
  public List<ReadSplit> plan(List<PartitionSpec> partitions, long limit, int parallelism) {
    List<ReadSplit> whole = new ArrayList<>();
    long left = limit;
    for (Opened opened : limit <= 0 ? List.<Opened>of() : open(partitions, limit)) {
      DownloadSession session = opened.session();
      long rows = Math.min(left, session.rows());
      left -= rows;
      if (rows > 0) {
        boolean wholeRows =
            session.columns().stream()
                .allMatch(column -> Columns.indexOf(columns, column.name()) >= 0);
        whole.add(
            new ReadSplit(session.source(), session.id(), 0, rows, opened.rowBytes(), wholeRows));
      }
    }
    long target = targetBytes(whole, parallelism);
    List<ReadSplit> splits = new ArrayList<>();
    whole.forEach(split -> cut(split, target, splits));
    return splits;
  }

  /** Groups splits into tasks, in order, so that tiny partitions share one. */
  public List<List<ReadSplit>> pack(List<ReadSplit> splits, int parallelism) {
    long target = targetBytes(splits, parallelism);
    List<List<ReadSplit>> tasks = new ArrayList<>();
    long filled = 0;
    for (ReadSplit split : splits) {
      if (tasks.isEmpty() || filled + split.estimatedBytes() > target) {
        tasks.add(new ArrayList<>());
        filled = 0;
      }
      tasks.get(tasks.size() - 1).add(split);
      filled += split.estimatedBytes() + OPEN_COST;
    }
    return tasks;
  }

  private long targetBytes(List<ReadSplit> splits, int parallelism) {
    long total = splits.stream().mapToLong(split -> split.estimatedBytes() + OPEN_COST).sum();
    long share = Math.max(SMALLEST_USEFUL_SPLIT, total / Math.max(1, parallelism) + 1);
    return Math.min(service.settings().get(Options.SPLIT_SIZE), share);
  }

  private void cut(ReadSplit whole, long targetBytes, List<ReadSplit> splits) {
    long mostRows = Math.max(1, targetBytes / whole.rowBytes());
    long pieces = (whole.rows() - 1) / mostRows + 1;
    if (splits.size() + pieces > MOST_SPLITS) {
      throw new MaxComputeException(
          "Cannot plan the read of "
              + relation
              + ": it would take over "
              + MOST_SPLITS
              + " splits. Raise 'scan.split-size'.");
    }
    long start = 0;
    for (long left = pieces; left > 0; left--) {
      long end = start + (whole.end() - start - 1) / left + 1;
      splits.add(
          new ReadSplit(
              whole.source(), whole.sessionId(), start, end, whole.rowBytes(), whole.wholeRows()));
      start = end;
    }
  }

  private List<Opened> open(List<PartitionSpec> partitions, long limit) {
    if (relation instanceof Relation.Result result) {
      return List.of(checked(result.session(), new StoredSize(0, 0)));
    }
    TableInfo table = ((Relation.Table) relation).info();
    if (table.kind() == TableInfo.Kind.TRANSACTIONAL && !downloadRefused) {
      try {
        return open(table, partitions, limit, true);
      } catch (ServiceException e) {
        // The vendor's sources disagree on whether Tunnel downloads this kind, and name no code for
        // a refusal.
        if (e.kind() != Failure.PERMANENT || e.isNotFound()) {
          throw e;
        }
        LOG.info("Reading {} through SQL, which is billed. {}", table.id(), e.getMessage());
        downloadRefused = true;
      }
    }
    return table.kind().isDownloadable()
        ? open(table, partitions, limit, true)
        // SQL compares by type, so one spelling of a value selects them all.
        : open(table, partitions.stream().map(table::canonical).distinct().toList(), limit, false);
  }

  private List<Opened> open(
      TableInfo table, List<PartitionSpec> partitions, long limit, boolean download) {
    List<Opened> opened = new ArrayList<>();
    long rows = 0;
    // Under a limit, sessions are opened a few at a time, until they hold enough rows.
    int step = download ? (limit == NO_LIMIT ? partitions.size() : 1) : TableSelect.MOST_PARTITIONS;
    for (int from = 0; from < partitions.size() && rows < limit; ) {
      List<PartitionSpec> some =
          List.copyOf(partitions.subList(from, Math.min(partitions.size(), from + step)));
      List<Opened> more =
          download
              ? Threads.lookUpEach(some, partition -> session(table, partition))
              : List.of(result(table, new Select(some, limit)));
      opened.addAll(more);
      rows += more.stream().mapToLong(each -> each.session().rows()).sum();
      from += some.size();
      step = download ? Math.min(2 * step, partitions.size()) : step;
    }
    return opened;
  }

  private Opened session(TableInfo table, PartitionSpec partition) {
    Opened opened = sessions.get(partition);
    if (opened == null) {
      TablePartition target = new TablePartition(table.id(), partition);
      DownloadSession session = service.downloads().open(target);
      long bytes = table.size().bytes();
      // A partition of a table that fits one split needs no size of its own.
      if (!partition.isEmpty() && session.rows() > 1 && !columns.isEmpty()) {
        bytes =
            bytes <= SMALLEST_USEFUL_SPLIT
                ? 0
                : service.partitions().size(target).map(StoredSize::bytes).orElse(0L);
      }
      opened = checked(session, new StoredSize(bytes, session.rows()));
      sessions.put(partition, opened);
    }
    return opened;
  }

  private Opened result(TableInfo table, Select select) {
    return results.computeIfAbsent(
        select,
        unused -> {
          var instance =
              service
                  .sql()
                  .run(TableSelect.of(table, columns, select.partitions(), select.limit()));
          return checked(service.downloads().open(instance), table.size());
        });
  }

  /** Refuses a session whose columns are not what the job was planned with. */
  private Opened checked(DownloadSession session, StoredSize size) {
    SchemaCheck.forRead(
        relation,
        PartitionKeyColumns.without(columns, session.source().partition()),
        session.columns());
    return new Opened(session, RowWidth.of(columns, session.columns(), size));
  }
}
