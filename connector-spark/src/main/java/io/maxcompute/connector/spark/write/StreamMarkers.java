package io.maxcompute.connector.spark.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.stream.DoneSchedule;
import io.maxcompute.connector.spark.runtime.CheckpointLog;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Adds a stream's done markers as its watermark passes, and keeps the partitions that still lack
 * one.
 */
final class StreamMarkers {
  private static final int VERSION = 1;
  private static final String UNMARKED = ".unmarked";
  private static final Pattern WATERMARK = Pattern.compile("\"batchWatermarkMs\":(\\d+)");

  private final WriteSpec spec;
  private final DoneSchedule schedule;
  private final CheckpointLog offsets;
  private final CheckpointLog log;

  StreamMarkers(WriteSpec spec, DoneSchedule schedule, String checkpointLocation, String queryId) {
    this.spec = spec;
    this.schedule = schedule;
    offsets = new CheckpointLog(checkpointLocation, "offsets");
    log = new CheckpointLog(checkpointLocation, "maxcompute/" + queryId);
  }

  /** Refuses a partition whose time cannot be read, before its rows are recorded. */
  void check(Collection<PartitionSpec> written) {
    written.forEach(partition -> schedule.isDue(partition, 0));
  }

  /** Call it once the micro-batch is published. A replay does the same again. */
  void advance(MaxCompute service, long batchId, Collection<PartitionSpec> written) {
    Set<PartitionSpec> unmarked = new LinkedHashSet<>(written);
    log.read((batchId - 1) + UNMARKED)
        .ifPresent(
            bytes ->
                unmarked.addAll(
                    StoredForm.fromBytes(
                        "the partitions without a done marker in " + log,
                        VERSION,
                        bytes,
                        in -> StoredForm.readList(in, PartitionSpec::read))));
    long watermark = watermark(batchId);
    List<PartitionSpec> due =
        unmarked.stream().filter(partition -> schedule.isDue(partition, watermark)).toList();
    DoneMarkers.add(service, spec, due);
    due.forEach(unmarked::remove);
    log.delete(batchId + UNMARKED);
    log.create(
        batchId + UNMARKED,
        StoredForm.toBytes(
            VERSION, unmarked, (all, out) -> StoredForm.writeList(all, out, PartitionSpec::write)));
    log.delete((batchId - 2) + UNMARKED);
  }

  /** Spark tells a sink no watermark, but stores it before the micro-batch runs. */
  private long watermark(long batchId) {
    return offsets
        .read(Long.toString(batchId))
        .map(bytes -> WATERMARK.matcher(new String(bytes, UTF_8)))
        .filter(Matcher::find)
        .map(found -> Long.parseLong(found.group(1)))
        .orElseThrow(
            () ->
                new MaxComputeException(
                    "Cannot time the done markers of %s: %s has no watermark for micro-batch %d. Turn asynchronous progress tracking off."
                        .formatted(spec.table().id(), offsets, batchId)));
  }
}
