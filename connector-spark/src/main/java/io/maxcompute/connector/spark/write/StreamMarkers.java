package io.maxcompute.connector.spark.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.partition.DoneMarkers;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.stream.DoneSchedule;
import io.maxcompute.connector.spark.runtime.CheckpointLog;
import io.maxcompute.connector.spark.runtime.DriverClient;
import io.maxcompute.connector.spark.runtime.RunningQuery;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;

/**
 * Adds a stream's done markers as its watermark passes, and keeps the partitions that still lack
 * one.
 */
final class StreamMarkers {
  private static final int VERSION = 1;
  private static final String UNMARKED = ".unmarked";
  private static final Pattern WATERMARK = Pattern.compile("\"batchWatermarkMs\":(\\d+)");

  private final MaxCompute service;
  private final WriteSpec spec;
  private final DoneSchedule schedule;
  private final CheckpointLog offsets;
  private final CheckpointLog log;

  private StreamMarkers(WriteJob job, DoneSchedule schedule, LogicalWriteInfo stream) {
    // Under the session's default location, a sink cannot tell which folder is its query's.
    String location =
        SparkSettings.checkpointLocation(stream)
            .orElseThrow(
                () ->
                    new OptionException(
                        "Option 'sink.done-marker' needs the option 'checkpointLocation' on the stream itself, where it finds the watermark."));
    if (!job.settings().isDefault(Options.DONE_MARKER) && !RunningQuery.mayHaveWatermark()) {
      throw new OptionException(
          "Option 'sink.done-marker' needs a watermark, which tells when a partition of %s is done. Add withWatermark to the query."
              .formatted(job.table().id()));
    }
    this.schedule = schedule;
    service = new DriverClient(job.settings()).service();
    spec = job.spec();
    offsets = new CheckpointLog(location, "offsets");
    log = CheckpointLog.ofSink(location, stream.queryId());
  }

  /** Empty if the stream adds no markers. */
  static Optional<StreamMarkers> of(WriteJob job, LogicalWriteInfo stream) {
    return DoneSchedule.of(job.settings(), job.spec())
        .map(schedule -> new StreamMarkers(job, schedule, stream));
  }

  /** Refuses a partition whose time cannot be read, before its rows are published. */
  void check(Collection<PartitionSpec> written) {
    written.forEach(partition -> schedule.isDue(partition, 0));
  }

  /**
   * Call it once the micro-batch is published. A replay does the same again.
   *
   * @return how many partitions still lack their marker
   */
  int advance(long batchId, Collection<PartitionSpec> written) {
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
    return unmarked.size();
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
