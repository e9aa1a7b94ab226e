package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.flags.FileCompression;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Names files as odpscmd does. For {@code out/log.txt}, ranges go to {@code out/log/log_0.txt} and
 * up, and partitions to {@code out/log/log.v1.v2.txt}.
 *
 * @param path null when all rows go to one stream
 */
record DownloadLayout(@Nullable Path path, int ranges) implements Layout {
  @Override
  public Plan plan(MaxCompute service, Selection selection) throws IOException {
    Relation relation = selection.resolve(service);
    Projection projection = selection.projection(relation, false);
    List<PartitionSpec> partitions = selection.partitions(service, relation);
    ScanPlanner planner = new ScanPlanner(service, relation, projection);
    if (path != null && partitions.size() > 1) {
      return new Plan(
          projection, byPartition(path, planner, relation, partitions, selection.limit()));
    }
    List<ReadSplit> splits = planner.plan(partitions, selection.limit(), 1);
    if (path != null && ranges > 1) {
      return new Plan(projection, Plan.even(splits, ranges, i -> inFolder(path, "_" + i)));
    }
    if (path != null && Files.isDirectory(path)) {
      throw new MaxComputeException(
          "Cannot write to " + path + ": it is a folder. Name a file, or use 'tunnel unload'.");
    }
    // A link is followed, since the final rename would otherwise replace it.
    String name =
        path == null
            ? Host.STANDARD_STREAM
            : (Files.exists(path) ? path.toRealPath() : path).toString();
    return new Plan(projection, List.of(new Plan.Task(name, splits)));
  }

  @Override
  public Path file(Plan.Task task, int part) {
    return Path.of(task.name());
  }

  @Override
  public long maxFileBytes() {
    return Long.MAX_VALUE;
  }

  @Override
  public FileCompression compression() {
    return FileCompression.NONE;
  }

  private static List<Plan.Task> byPartition(
      Path path,
      ScanPlanner planner,
      Relation relation,
      List<PartitionSpec> partitions,
      long limit) {
    // Sessions are opened in parallel, but a SELECT's result does not tell its partitions apart.
    boolean together =
        relation instanceof Relation.Table table && table.info().kind().isDownloadable();
    Map<PartitionSpec, List<ReadSplit>> planned =
        together
            ? planner.plan(partitions, limit, 1).stream()
                .collect(Collectors.groupingBy(ReadSplit::partition))
            : Map.of();
    Map<String, Plan.Task> tasks = new LinkedHashMap<>();
    long left = limit;
    List<List<PartitionSpec>> groups = groups(relation, partitions, together);
    for (int i = 0; i < groups.size() && left > 0; i++) {
      PartitionSpec partition = groups.get(i).get(0);
      String values =
          relation.partitionColumns().stream()
              .map(key -> "." + inName(partition.value(key.name())))
              .collect(Collectors.joining());
      Plan.Task task =
          new Plan.Task(
              inFolder(path, values),
              together
                  ? planned.getOrDefault(partition, List.of())
                  : planner.plan(groups.get(i), left, 1));
      if (tasks.put(task.name(), task) != null) {
        throw new MaxComputeException(
            "Cannot download %s: two partitions would share the file %s. Download %s by itself."
                .formatted(relation, task.name(), partition));
      }
      left -= limit == ScanPlanner.NO_LIMIT ? 0 : task.rows();
    }
    return List.copyOf(tasks.values());
  }

  /**
   * The partitions of each file. SQL cannot tell {@code hh=01} from {@code hh=1}, so there they
   * share one.
   */
  private static List<List<PartitionSpec>> groups(
      Relation relation, List<PartitionSpec> partitions, boolean downloadable) {
    Map<PartitionSpec, List<PartitionSpec>> groups = new LinkedHashMap<>();
    for (PartitionSpec partition : partitions) {
      PartitionSpec key =
          !downloadable && relation instanceof Relation.Table table
              ? table.info().canonical(partition)
              : partition;
      groups.computeIfAbsent(key, unused -> new ArrayList<>()).add(partition);
    }
    return List.copyOf(groups.values());
  }

  private static String inName(String value) {
    return value.replace(':', ';').replace('.', ',').replace("/", "%2F").replace("\\", "%5C");
  }

  private static String inFolder(Path path, String infix) {
    String name = String.valueOf(path.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    String stem = name.substring(0, dot);
    return path.resolveSibling(stem).resolve(stem + infix + name.substring(dot)).toString();
  }
}
