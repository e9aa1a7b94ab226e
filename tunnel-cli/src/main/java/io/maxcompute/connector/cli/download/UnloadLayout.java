package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.flags.FileCompression;
import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Formats;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Names files {@code <prefix>_<worker>_<part>.<extension>}, with workers from 0 and parts from 1.
 */
record UnloadLayout(
    Path folder,
    String prefix,
    String extension,
    long maxFileBytes,
    FileCompression compression,
    int workers,
    boolean splitsOrdered)
    implements Layout {
  private static final long SMALLEST_FILE_LIMIT = 5 << 20;
  private static final long DEFAULT_FILE_LIMIT = 100 << 20;

  static UnloadLayout of(Path folder, Flags flags, int workers) {
    FileCompression compression = FileCompression.of(flags);
    long maxFileBytes =
        flags.has(Flag.MAX_FILE_SIZE) ? flags.size(Flag.MAX_FILE_SIZE, "") : DEFAULT_FILE_LIMIT;
    if (maxFileBytes < SMALLEST_FILE_LIMIT) {
      throw flags.refuse(Flag.MAX_FILE_SIZE, "it must be at least 5MiB");
    }
    String extension =
        namePart(
            flags,
            Flag.FILE_EXTENSION,
            compression.level() > 0 ? "gz" : Formats.isText(flags) ? "txt" : "csv");
    return new UnloadLayout(
        folder,
        namePart(flags, Flag.FILE_PREFIX, "unload"),
        extension.replaceFirst("^\\.", ""),
        maxFileBytes,
        compression,
        workers,
        flags.isOn(Flag.PARALLEL));
  }

  @Override
  public Plan plan(MaxCompute service, Selection selection, Consumer<String> notices)
      throws IOException {
    refuseEarlierFiles();
    Relation relation = selection.resolve(service);
    Projection projection = selection.projection(relation, true);
    List<ReadSplit> splits =
        new SourceScan(
                service,
                relation,
                projection,
                selection.partitions(service, relation),
                selection.limit(),
                false)
            .plan(notices);
    long rows = ReadSplit.countRows(splits);
    int tasks =
        selection.mayBeOrdered(relation) && !splitsOrdered
            ? 1
            : (int) Math.max(1, Math.min(workers, rows));
    return new Plan(projection, Plan.even(splits, tasks, worker -> prefix + "_" + worker));
  }

  @Override
  public Path file(Plan.Task task, int part) {
    return folder.resolve(task.name() + "_" + part + "." + extension);
  }

  /** Refuses a folder with files of an earlier unload, because an upload would load both sets. */
  private void refuseEarlierFiles() throws IOException {
    if (!Files.exists(folder)) {
      return;
    }
    Pattern ours = Pattern.compile(Pattern.quote(prefix) + "_\\d+_\\d+\\..*");
    try (Stream<Path> files = Files.list(folder)) {
      Optional<String> earlier =
          files
              .map(file -> file.getFileName().toString())
              .filter(name -> ours.matcher(name).matches() && !name.endsWith(Host.PARTIAL_SUFFIX))
              .findFirst();
      if (earlier.isPresent()) {
        throw new MaxComputeException(
            "Cannot unload into %s: it holds %s of an earlier unload. Remove those files, or give another folder or --file-prefix."
                .formatted(folder, earlier.get()));
      }
    }
  }

  private static String namePart(Flags flags, Flag flag, String byDefault) {
    String text = flags.find(flag).orElse(byDefault);
    if (!text.matches("[^/\\\\\\p{Cc}]+")) {
      throw flags.refuse(flag, "expected part of a file's name, without a folder");
    }
    return text;
  }
}
