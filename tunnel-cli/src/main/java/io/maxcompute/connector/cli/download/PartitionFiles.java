package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Plans a download that gives each of several partitions its own file. */
final class PartitionFiles {
  private final MaxCompute service;
  private final Relation.Table relation;
  private final TableInfo table;
  private final List<PartitionSpec> partitions;
  private final Consumer<String> notices;

  PartitionFiles(
      MaxCompute service,
      Relation.Table relation,
      List<PartitionSpec> partitions,
      Consumer<String> notices) {
    this.service = service;
    this.relation = relation;
    this.partitions = partitions;
    this.notices = notices;
    table = relation.info();
  }

  /** {@code names} gives the file for a partition's values, which come as {@code .v1.v2}. */
  Plan plan(Projection projection, long limit, UnaryOperator<String> names) {
    // A SELECT tells its partitions apart only by their keys.
    Projection keyed =
        Projection.of(
            relation, Columns.names(Columns.concat(projection.output(), table.partitionColumns())));
    SourceScan scan = new SourceScan(service, relation, keyed, partitions, limit, true);
    boolean overTunnel = table.kind().isDownloadable() && scan.transport() == Transport.TUNNEL;
    // A LIMIT in SQL may return any rows, but --limit must take them from the first partitions.
    if (limit != ScanPlanner.NO_LIMIT && !overTunnel) {
      return planEach(projection, limit, names);
    }
    List<ReadSplit> splits = scan.plan(notices);
    Transport transport = scan.transport();
    List<Column> columns = (transport == Transport.SQL ? keyed.withKeys() : keyed).download();
    Optional<Map<PartitionSpec, List<ReadSplit>>> found =
        transport == Transport.SQL
            ? PartitionRuns.find(service, table, columns, splits, partitions.size())
            : Optional.of(splits.stream().collect(Collectors.groupingBy(ReadSplit::partition)));
    if (found.isEmpty()) {
      notices.accept("The result mixes its partitions, so each is read by itself.");
      return planEach(projection, limit, names);
    }
    Map<PartitionSpec, List<PartitionSpec>> groups = groups(transport == Transport.SQL);
    List<List<ReadSplit>> planned = new ArrayList<>();
    long rows = 0;
    for (PartitionSpec key : groups.keySet()) {
      if (rows < limit) {
        planned.add(found.get().getOrDefault(key, List.of()));
        rows += ReadSplit.countRows(planned.get(planned.size() - 1));
      }
    }
    if (rows != ReadSplit.countRows(splits)) {
      throw new MaxComputeException(
          "Cannot download %s: some of its rows belong to none of the listed partitions. Use 'tunnel unload'."
              .formatted(relation));
    }
    return new Plan(
        new Projection(projection.output(), columns),
        tasks(List.copyOf(groups.values()), planned, names));
  }

  private Plan planEach(Projection projection, long limit, UnaryOperator<String> names) {
    SourceScan scan = new SourceScan(service, relation, projection, partitions, limit, true);
    List<List<PartitionSpec>> groups = List.copyOf(groups(true).values());
    return new Plan(projection, tasks(groups, scan.planEach(groups, notices), names));
  }

  /**
   * The partitions of each file. SQL cannot tell {@code hh=01} from {@code hh=1}, so there they
   * share one.
   */
  private Map<PartitionSpec, List<PartitionSpec>> groups(boolean byValue) {
    return partitions.stream()
        .collect(
            Collectors.groupingBy(
                partition -> byValue ? table.canonical(partition) : partition,
                LinkedHashMap::new,
                Collectors.toList()));
  }

  private List<Plan.Task> tasks(
      List<List<PartitionSpec>> groups,
      List<List<ReadSplit>> planned,
      UnaryOperator<String> names) {
    Map<String, Plan.Task> tasks = new LinkedHashMap<>();
    for (int i = 0; i < planned.size(); i++) {
      PartitionSpec partition = groups.get(i).get(0);
      String name =
          names.apply(
              table.partitionColumns().stream()
                  .map(key -> "." + inName(partition.value(key.name())))
                  .collect(Collectors.joining()));
      if (tasks.put(name, new Plan.Task(name, planned.get(i))) != null) {
        throw new MaxComputeException(
            "Cannot download %s: two partitions would share the file %s. Download %s by itself."
                .formatted(relation, name, partition));
      }
    }
    return List.copyOf(tasks.values());
  }

  private static String inName(String value) {
    return value.replace(':', ';').replace('.', ',').replace("/", "%2F").replace("\\", "%5C");
  }
}
