package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the steps of an upload share: its inputs, its options and its target. */
final class LoadContext {
  private static final int PLACES_SHOWN = 3;

  private final Run run;
  private final LoadOptions options;
  private final Inputs inputs;
  private final WriteSpec spec;

  private final long textBytes;
  private final Map<String, Set<String>> noticePlaces = new HashMap<>();

  LoadContext(Run run, LoadOptions options, Inputs inputs, WriteSpec spec) throws IOException {
    this.run = run;
    this.options = options;
    this.inputs = inputs;
    this.spec = spec;

    textBytes = inputs.textBytes();
  }

  Run run() {
    return run;
  }

  LoadOptions options() {
    return options;
  }

  Inputs inputs() {
    return inputs;
  }

  WriteSpec spec() {
    return spec;
  }

  /** The values that a file's folders give. */
  FolderValues folderValues(Inputs.Input input) {
    return FolderValues.of(
        input, inputs.folders(input), spec, options.fileRules().skipsExtraColumns(), this::notice);
  }

  /** The stored value of a partition key, with {@code sink.null-partition} in place of NULL. */
  String partitionValue(Column key, @Nullable String text) {
    return PartitionValues.checkWritable(key, spec.orNullPartition(key, text));
  }

  List<Column> columns() {
    return spec.table().columns();
  }

  /** The size of the input as text, or zero if it is not known. */
  long textBytes() {
    return textBytes;
  }

  /**
   * Prints a notice for its first few places, and only logs the later ones. A repeated place is
   * ignored.
   */
  synchronized void notice(String place, String text) {
    Set<String> places = noticePlaces.computeIfAbsent(text, unused -> new HashSet<>());
    if (!places.add(place)) {
      return;
    }
    String line = place + ": " + text;
    if (places.size() < PLACES_SHOWN) {
      run.reporter().say(line);
    } else if (places.size() == PLACES_SHOWN) {
      run.reporter().say(line + " 'tunnel show log' lists any further places.");
    } else {
      run.reporter().log(line);
    }
  }

  /** Checks the folders' names, and the partitions that they give, before anything is sent. */
  void checkFolders() {
    Set<PartitionSpec> partitions = new LinkedHashSet<>();
    for (Inputs.Input input : inputs.files()) {
      folderValues(input).partition().filter(unused -> input.size() > 0).ifPresent(partitions::add);
    }
    if (!partitions.isEmpty()) {
      checkPartitions(partitions);
    }
  }

  /** Refuses an overwrite that has nothing to put in place of the old rows. */
  void checkOverwriteHasRows(BlockParser parser) {
    if (!spec.overwrites() || parser.rows() > 0) {
      return;
    }
    if (parser.discarded() > 0) {
      throw new BadInputException(
          "Every record is bad, so the overwrite would leave nothing. 'tunnel show bad' lists them.");
    }
    // Where the records name their partitions, no record means that none is replaced.
    if (spec.dynamicColumns().isEmpty() && !options.allowsEmpty()) {
      throw new BadInputException(
          "The input has no record, so the overwrite would empty %s. If that is meant, give --allow-empty true."
              .formatted(new TablePartition(spec.table().id(), spec.fixed())));
    }
  }

  /** An auto-partitioned table gets the partitions that its rows need, as it does in SQL. */
  boolean needsExistingPartitions() {
    return spec.table().isPartitioned()
        && !options.createsPartitions()
        && spec.dynamicColumns().stream().allMatch(key -> key.generateExpression() == null);
  }

  /** Refuses partitions that do not exist, unless the user allows creating them. */
  void checkPartitions(Collection<PartitionSpec> partitions) {
    if (!needsExistingPartitions()) {
      return;
    }
    Set<PartitionSpec> existing =
        run.service().partitions().entries(spec.table(), spec.fixed()).stream()
            .map(entry -> spec.table().canonical(entry.spec()))
            .collect(Collectors.toSet());
    for (PartitionSpec partition : partitions) {
      if (!existing.contains(spec.table().canonical(partition))) {
        throw new BadInputException(
            "Cannot load %s: partition %s does not exist. Create it, or give -acp true."
                .formatted(spec.table().id(), partition));
      }
    }
  }
}
