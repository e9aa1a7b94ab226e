package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.block.BlockSender;
import io.maxcompute.connector.common.write.block.PartitionBlocks;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes one task of a micro-batch. A partition with few rows goes back with the task's result, and
 * any other is sent as a block.
 */
public final class MicroBatchWriter implements RowSink, AutoCloseable {
  private final MaxCompute service;
  private final WriteSpec spec;
  private final PartitionBlocks blocks;
  private final List<SpooledBlock> taken = new ArrayList<>();

  /** Sends nothing until {@link #finish}. */
  public MicroBatchWriter(MaxCompute service, WriteSpec spec, Path spoolDirectory) {
    this.service = service;
    this.spec = spec;
    blocks = new PartitionBlocks(service, service.settings(), spec, spoolDirectory);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return blocks.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    blocks.endRow();
  }

  /**
   * @param inlineBytes the most bytes of rows that the result may hold
   * @param grants asks the job's {@link MicroBatchSessions}
   */
  public StreamWriter.Output finish(long inlineBytes, Function<PartitionSpec, BlockGrant> grants) {
    blocks.compress();
    List<Map.Entry<PartitionSpec, Long>> sizes = blocks.largestFirst();
    long left = sizes.stream().mapToLong(Map.Entry::getValue).sum();
    Map<PartitionSpec, SpooledBlock> large = new LinkedHashMap<>();
    List<HeldRows> held = new ArrayList<>();
    for (Map.Entry<PartitionSpec, Long> each : sizes) {
      SpooledBlock block = blocks.take(each.getKey());
      taken.add(block);
      if (left > inlineBytes) {
        large.put(each.getKey(), block);
        left -= each.getValue();
      } else {
        held.add(
            new HeldRows(
                new TablePartition(spec.table().id(), each.getKey()),
                spec.table().columns(),
                WriterReport.NO_ROWS,
                List.of(block.inline())));
      }
    }
    BlockSender sender = new BlockSender(service);
    return new StreamWriter.Output(
        Threads.callEach(
            List.copyOf(large.entrySet()),
            each -> grants.apply(each.getKey()).send(sender, each.getValue())),
        held,
        new WriterReport(WriterReport.NO_ROWS, 0, List.of()));
  }

  @Override
  public void close() {
    taken.forEach(SpooledBlock::release);
    blocks.close();
  }
}
