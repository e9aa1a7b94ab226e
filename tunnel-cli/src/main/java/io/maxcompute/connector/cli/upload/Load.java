package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.format.Header;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.WriteSpec;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Inputs on their way into one table: what the steps of a run share. */
final class Load {
  private final Run run;
  private final LoadOptions options;
  private final Inputs inputs;
  private final WriteSpec spec;
  private final Header header;
  private final long textBytes;
  private final Set<String> notices = ConcurrentHashMap.newKeySet();

  Load(Run run, LoadOptions options, Inputs inputs, WriteSpec spec) throws IOException {
    this.run = run;
    this.options = options;
    this.inputs = inputs;
    this.spec = spec;
    header = new Header(Columns.concat(columns(), spec.dynamicColumns()), options.rules().strict());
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

  Header header() {
    return header;
  }

  List<Column> columns() {
    return spec.table().columns();
  }

  /** Zero when it is not known. */
  long textBytes() {
    return textBytes;
  }

  void noticeOnce(String notice) {
    if (notices.add(notice)) {
      run.reporter().say(notice);
    }
  }

  /** Refuses partitions that do not exist, unless the user allows creating them. */
  void checkPartitions(Collection<PartitionSpec> partitions) {
    if (options.createsPartitions() || !spec.table().isPartitioned()) {
      return;
    }
    Set<PartitionSpec> existing =
        new HashSet<>(run.service().partitions().list(spec.table(), spec.fixed()));
    for (PartitionSpec partition : partitions) {
      if (!existing.contains(partition)) {
        throw new BadInputException(
            "Cannot load "
                + spec.table().id()
                + ": partition "
                + partition
                + " does not exist. Create it, or give -acp true.");
      }
    }
  }
}
