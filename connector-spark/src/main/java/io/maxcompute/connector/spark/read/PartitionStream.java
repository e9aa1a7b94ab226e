package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.filter.Filter;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.read.PartitionWatcher;
import io.maxcompute.connector.common.read.PartitionWatcher.Ready;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Pushdown;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.common.read.TakenPartitions.Taken;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.spark.runtime.CheckpointLog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReadMaxFiles;
import org.apache.spark.sql.connector.read.streaming.ReportsSourceMetrics;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads each partition once, when it is ready. A micro-batch is whole partitions, so one that is
 * replayed opens new sessions, however long the stream was down.
 */
final class PartitionStream
    implements MicroBatchStream, SupportsTriggerAvailableNow, ReportsSourceMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionStream.class);

  private final MaxCompute service;
  private final Relation relation;
  private final Projection projection;
  private final PartitionReaderFactory readers;
  private final PartitionWatcher watcher;
  private final PartitionQueue queue;
  private final CheckpointLog log;
  private final SparkContext context = SparkSession.active().sparkContext();
  private TakenPartitions taken = TakenPartitions.NONE;
  private int takenCount;
  private ScanPlanner planner;

  private int committed;

  PartitionStream(
      MaxCompute service,
      Relation relation,
      Projection projection,
      PartitionReaderFactory readers,
      String checkpointLocation) {
    this.service = service;
    this.relation = relation;
    this.projection = projection;
    this.readers = readers;
    watcher = new PartitionWatcher(service, relation);
    queue = new PartitionQueue(service.settings(), relation, watcher);
    planner = newPlanner();
    log = new CheckpointLog(checkpointLocation, "partitions");
  }

  @Override
  public Offset initialOffset() {
    return new PartitionOffset(0);
  }

  @Override
  public Offset deserializeOffset(String json) {
    return PartitionOffset.parse(json);
  }

  @Override
  public void prepareForTriggerAvailableNow() {
    queue.lookOnlyOnce();
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return service
        .settings()
        .find(Options.MAX_PARTITIONS_PER_TRIGGER)
        .map(ReadLimit::maxFiles)
        .orElse(ReadLimit.allAvailable());
  }

  @Override
  public Offset latestOffset() {
    throw new UnsupportedOperationException("Spark passes a limit to a source that takes one");
  }

  @Override
  public Offset latestOffset(Offset start, ReadLimit limit) {
    PartitionOffset from = (PartitionOffset) start;
    TakenPartitions before = takenAt(from);
    List<Ready> batch =
        queue.next(before, limit instanceof ReadMaxFiles cap ? cap.maxFiles() : Integer.MAX_VALUE);
    if (batch.isEmpty()) {
      return start;
    }
    planner = newPlanner();
    TakenPartitions all =
        watcher
            .condense(before, from.partitions - committed)
            .plus(Threads.callEach(batch, each -> each.taken(splitsOf(each.partition()))));
    PartitionOffset end = new PartitionOffset(from.partitions + batch.size());
    // A run that died before Spark stored its offset may have left this name behind.
    log.delete(end.fileName());
    log.create(end.fileName(), all.toBytes());
    taken = all;
    takenCount = end.partitions;
    return end;
  }

  @Override
  public Map<String, String> metrics(Optional<Offset> consumed) {
    return queue.metrics();
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    List<Taken> recent = takenAt((PartitionOffset) end).recent();
    int count = ((PartitionOffset) end).partitions - ((PartitionOffset) start).partitions;
    List<Taken> batch = recent.subList(recent.size() - count, recent.size());
    List<ReadSplit> splits =
        Threads.callEach(batch, this::unchangedSplits).stream().flatMap(List::stream).toList();
    return ReadTask.of(planner.pack(splits, context.defaultParallelism()));
  }

  private List<ReadSplit> unchangedSplits(Taken partition) {
    List<ReadSplit> splits = splitsOf(partition.partition());
    long rows = ReadSplit.countRows(splits);
    if (rows != partition.rows()) {
      String facts =
          "partition "
              + partition.partition()
              + " of "
              + relation
              + " had "
              + partition.describeRows()
              + " when its micro-batch first ran and has "
              + rows
              + " now";
      if (service.settings().get(Options.LATE_ROWS) == Options.OnLoss.FAIL) {
        throw new MaxComputeException(
            "Cannot replay a micro-batch: "
                + facts
                + ". If the sink has that batch already it will ignore the difference. Restart with"
                + " scan.late-rows=skip to read the partition as it is, then check the sink.");
      }
      LOG.warn("Replaying a micro-batch with other rows: {}.", facts);
    }
    return splits;
  }

  private ScanPlanner newPlanner() {
    return new ScanPlanner(
        service, relation, projection, ScanKind.BY_PARTITION, new Pushdown(Filter.ALL, true));
  }

  private List<ReadSplit> splitsOf(PartitionSpec partition) {
    return planner.plan(List.of(partition), ScanPlanner.NO_LIMIT, context.defaultParallelism());
  }

  private TakenPartitions takenAt(PartitionOffset offset) {
    if (offset.partitions != takenCount) {
      taken =
          TakenPartitions.fromBytes(
              log.read(offset.fileName())
                  .orElseThrow(
                      () ->
                          new MaxComputeException(
                              "Cannot restore the stream on "
                                  + relation
                                  + ": the file "
                                  + offset.fileName()
                                  + " is missing from "
                                  + log
                                  + ". Put it back, or use a new checkpoint location with 'scan.start-partition'.")));
      takenCount = offset.partitions;
    }
    return taken;
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return readers;
  }

  @Override
  public void commit(Offset end) {
    int partitions = ((PartitionOffset) end).partitions;
    if (partitions > committed) {
      log.delete(new PartitionOffset(committed).fileName());
      committed = partitions;
    }
  }

  @Override
  public void stop() {
    // Nothing stays open between micro-batches.
  }

  @Override
  public String toString() {
    return "MaxCompute[" + relation + "]";
  }
}
