package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.Chunks;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.filter.SafeFilter;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.StorageReads;
import io.maxcompute.connector.common.service.StorageSession;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Opens the Storage API sessions of one scan, each on many partitions. A session that is read by
 * rows has a count, so that mode is preferred. A filter needs the service's own splits instead, and
 * so may a Delta table.
 */
final class StorageSessions {
  /** The service's limit is not known. The vendor's connector sends as many. */
  private static final int PARTITIONS_IN_A_SESSION = 200;

  /**
   * The partitions of one session.
   *
   * @param shared the partition of all its rows; empty if the rows carry their keys as columns
   */
  record Group(List<PartitionSpec> partitions, PartitionSpec shared) {}

  private final MaxCompute service;
  private final TableInfo table;
  private final List<Column> columns;
  private final String predicate;
  private final Map<Group, StorageSession> sessions = new ConcurrentHashMap<>();
  private volatile boolean byRows;

  StorageSessions(MaxCompute service, TableInfo table, List<Column> columns, Filter filter) {
    this.service = service;
    this.table = table;
    this.columns = columns;
    SafeFilter safe =
        new SafeFilter(
            filter,
            table.columns().stream().filter(columns::contains).filter(this::mayFilterOn).toList());
    predicate = safe.isSelective() ? safe.toPredicate() : "";
    byRows = predicate.isEmpty() && table.kind() != TableInfo.Kind.DELTA;
  }

  /** Whether the next session will be read by ranges of rows. */
  boolean byRows() {
    return byRows;
  }

  /** The filter that the next session will get; empty for none. */
  String predicate() {
    return byRows ? "" : predicate;
  }

  List<Group> groups(List<PartitionSpec> partitions, boolean onePartitionEach) {
    if (onePartitionEach || partitions.size() == 1 || !keysArriveUnchanged(partitions)) {
      return partitions.stream().map(spec -> new Group(List.of(spec), spec)).toList();
    }
    return Chunks.of(partitions, PARTITIONS_IN_A_SESSION).stream()
        .map(some -> new Group(some, PartitionSpec.NONE))
        .toList();
  }

  /** The group's session, which is opened only once. */
  StorageSession session(Group group) {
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
        sent.isEmpty() ? List.of(StorageSupport.narrowest(table.columns()).orElseThrow()) : sent;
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

  /** As a column, text in an integer key might become NULL, and a CHAR might be padded. */
  private boolean keysArriveUnchanged(List<PartitionSpec> partitions) {
    return table.partitionColumns().stream().noneMatch(key -> key.type().kind() == McType.Kind.CHAR)
        && partitions.stream().allMatch(table::hasTypedValues);
  }

  /**
   * The service might filter before it merges a row's changes, which would bring back old values.
   * Only the key is the same in all of them.
   */
  private boolean mayFilterOn(Column column) {
    return !isTransactional()
        || table.primaryKey().stream().anyMatch(column.name()::equalsIgnoreCase);
  }

  private boolean isTransactional() {
    return table.kind() == TableInfo.Kind.DELTA || table.kind() == TableInfo.Kind.TRANSACTIONAL;
  }
}
