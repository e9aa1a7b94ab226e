package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.flags.FileCompression;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Names files as odpscmd does. For {@code out/log.txt}, ranges go to {@code out/log/log_0.txt} and
 * up, and partitions to {@code out/log/log.v1.v2.txt}.
 *
 * @param path null when all rows go to one stream
 */
record DownloadLayout(@Nullable Path path, int ranges) implements Layout {
  @Override
  public Plan plan(MaxCompute service, Selection selection, Consumer<String> notices)
      throws IOException {
    Relation relation = selection.resolve(service);
    Projection projection = selection.projection(relation, false);
    List<PartitionSpec> partitions = selection.partitions(service, relation);
    if (path != null && partitions.size() > 1) {
      return new PartitionFiles(service, (Relation.Table) relation, partitions, notices)
          .plan(projection, selection.limit(), infix -> inFolder(path, infix));
    }
    List<ReadSplit> splits =
        new SourceScan(service, relation, projection, partitions, selection.limit(), false)
            .plan(notices);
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

  private static String inFolder(Path path, String infix) {
    String name = String.valueOf(path.getFileName());
    int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
    String stem = name.substring(0, dot);
    return path.resolveSibling(stem).resolve(stem + infix + name.substring(dot)).toString();
  }
}
