package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.io.Serializable;
import java.util.List;

/** Something to read: a table of any kind, or the result of a query. */
public sealed interface Relation extends Serializable {
  /** The data columns. */
  List<Column> columns();

  List<Column> partitionColumns();

  default List<Column> allColumns() {
    return Columns.concat(columns(), partitionColumns());
  }

  /**
   * The partitions that the {@code partition} option selects; {@link PartitionSpec#NONE} alone when
   * there are no partition columns. Engines prune this list further by their own rules.
   *
   * @param equalities values that the query requires of some keys
   */
  List<PartitionSpec> partitions(MaxCompute service, PartitionSpec equalities);

  /** Describes the {@code table} option's table, or runs the {@code query} option's SELECT. */
  static Relation resolve(MaxCompute service) {
    Settings settings = service.settings();
    if (!settings.isSet(Options.QUERY)) {
      return new Table(service.tables().describe(TableId.of(settings)));
    }
    TimeTravel.check(settings);
    if (settings.isSet(Options.PARTITION)) {
      throw new OptionException("Option 'partition' does not go with 'query'. Filter in the SQL.");
    }
    if (settings.get(Options.SCAN_MODE) == Options.ScanMode.TUNNEL) {
      throw new OptionException(
          "Cannot run a 'query' with scan.mode=tunnel, which forbids billed SQL. Set scan.mode=auto for this read.");
    }
    if (settings.get(Options.SCAN_MODE) == Options.ScanMode.STORAGE) {
      throw new OptionException(
          "Cannot run a 'query' with scan.mode=storage, which reads only tables. Set scan.mode=auto for this read.");
    }
    return of(service, service.sql().query(settings.get(Options.QUERY)));
  }

  /** The result of a finished query. */
  static Relation of(MaxCompute service, Instance instance) {
    DownloadSession session = service.downloads().open(instance);
    List<Column> columns = session.columns();
    for (int i = 0; i < columns.size(); i++) {
      if (Columns.indexOf(columns, columns.get(i).name()) != i) {
        throw new MaxComputeException(
            "Cannot read "
                + session.source()
                + ": it has two columns named "
                + columns.get(i).name()
                + ". Give one an alias.");
      }
    }
    return new Result(session);
  }

  /** A table or view. */
  record Table(TableInfo info) implements Relation {
    @Override
    public List<Column> columns() {
      return info.columns();
    }

    @Override
    public List<Column> partitionColumns() {
      return info.partitionColumns();
    }

    @Override
    public List<PartitionSpec> partitions(MaxCompute service, PartitionSpec equalities) {
      return new PartitionSelection(service, info).select(equalities);
    }

    @Override
    public String toString() {
      return info.id() + (info.version() == null ? "" : " " + info.version());
    }
  }

  /** A query's result, with the one session that serves every scan of it. */
  record Result(DownloadSession session) implements Relation {
    @Override
    public List<Column> columns() {
      return session.columns();
    }

    @Override
    public List<Column> partitionColumns() {
      return List.of();
    }

    @Override
    public List<PartitionSpec> partitions(MaxCompute service, PartitionSpec equalities) {
      return List.of(PartitionSpec.NONE);
    }

    @Override
    public String toString() {
      return session.source().toString();
    }
  }
}
