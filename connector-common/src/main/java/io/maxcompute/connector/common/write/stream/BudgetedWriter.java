package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.PartitionBlocks;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends full blocks in the background, and hands small remainders to the committer, where those of
 * all writers meet. It holds its input back if a flush would need more blocks than its budget has.
 */
final class BudgetedWriter implements StreamWriter {
  private static final int FULL_BLOCKS_SPOOLED = 4;

  /**
   * A remainder of at least a full block divided by this is sent by the writer, if the budget
   * allows.
   */
  private static final int WORTH_A_BLOCK = 8;

  private static final long MOST_BYTES_UNCHECKED = 512 << 10;

  private final MaxCompute service;
  private final WriteSpec spec;
  private final BlockBudget budget;
  private final PartitionBlocks blocks;
  private final BackgroundUploads<PendingSession> uploads;
  private final BlockSender sender;
  private final long fullBlock;

  /** This writer's part of what the committer takes at one checkpoint. */
  private final long mostHeld;

  private long nextCheck;
  private long stalledMillis;
  private volatile long openBytes;
  private volatile long since = WriterReport.NO_ROWS;

  BudgetedWriter(
      MaxCompute service, WriteSpec spec, Path spoolDirectory, BlockBudget budget, int writers) {
    uploads = new BackgroundUploads<>(service.settings());
    this.service = service.until(uploads::isClosed);
    this.spec = spec;
    this.budget = budget;
    blocks = new PartitionBlocks(service, service.settings(), spec, spoolDirectory);
    sender = new BlockSender(this.service);
    fullBlock = service.settings().get(Options.BUFFER_SIZE);
    mostHeld = fullBlock / writers;
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return blocks.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    blocks.endRow();
    if (blocks.bytesAdded() >= nextCheck) {
      since = Math.min(since, System.currentTimeMillis());
      nextCheck = blocks.bytesAdded() + Math.min(MOST_BYTES_UNCHECKED, mostHeld / 4);
      makeRoom();
    }
  }

  @Override
  public void divideBudgetAmong(int streams) {
    budget.divideAmong(streams);
  }

  @Override
  public void tick() {
    uploads.check();
    openBytes = sum(blocks.largestFirst(), 0);
  }

  @Override
  public Output flush() {
    blocks.compress();
    List<Map.Entry<PartitionSpec, Long>> sizes = blocks.largestFirst();
    long left = sum(sizes, 0);
    List<HeldRows> held = new ArrayList<>();
    for (Map.Entry<PartitionSpec, Long> each : sizes) {
      if (left > mostHeld
          || (each.getValue() >= fullBlock / WORTH_A_BLOCK && budget.available() > 0)) {
        send(each.getKey());
        left -= each.getValue();
      } else {
        held.add(hold(each.getKey()));
      }
    }
    blocks.close();
    openBytes = 0;
    List<PendingSession> sessions = uploads.finish();
    Output output =
        new Output(
            sessions,
            held,
            new WriterReport(
                sessions.isEmpty() ? WriterReport.NO_ROWS : since, stalledMillis, List.of()));
    nextCheck = 0;
    stalledMillis = 0;
    since = WriterReport.NO_ROWS;
    return output;
  }

  @Override
  public long spooledBytes() {
    return openBytes + uploads.bytes();
  }

  @Override
  public long since() {
    return since;
  }

  @Override
  public void close() {
    uploads.close();
    blocks.close();
  }

  private void makeRoom() {
    uploads.check();
    boolean exact = false;
    while (true) {
      List<Map.Entry<PartitionSpec, Long>> sizes = blocks.largestFirst();
      int available = budget.available();
      openBytes = sum(sizes, 0);
      boolean spoolFull = openBytes >= FULL_BLOCKS_SPOOLED * fullBlock;
      // The budget's last block is kept for the checkpoint, so a full block grows on until then.
      boolean ready = available > 1 && !sizes.isEmpty() && sizes.get(0).getValue() >= fullBlock;
      if (!ready && !spoolFull && sum(sizes, available) <= mostHeld) {
        return;
      }
      if (!exact) {
        blocks.compress();
        exact = true;
      } else if (ready || (spoolFull && available > 0) || budget.isFull()) {
        send(sizes.get(0).getKey());
      } else {
        stalledMillis += budget.awaitAnother();
      }
    }
  }

  private void send(PartitionSpec partition) {
    SpooledBlock block = blocks.take(partition);
    budget.spend();
    uploads.start(
        block,
        () ->
            sender.sendAlone(
                TargetPartitions.prepare(service, spec, partition),
                false,
                spec.table().columns(),
                block));
  }

  private HeldRows hold(PartitionSpec partition) {
    SpooledBlock block = blocks.take(partition);
    try {
      return new HeldRows(
          new TablePartition(spec.table().id(), partition),
          spec.table().columns(),
          since,
          List.of(block.inline()));
    } finally {
      block.release();
    }
  }

  private static long sum(List<Map.Entry<PartitionSpec, Long>> sizes, int skipped) {
    return sizes.stream().skip(skipped).mapToLong(Map.Entry::getValue).sum();
  }
}
