package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.service.Uploads;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.EncodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.route.InlineRows;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The blocks of one attempt at a task, within the task's range of ids. Each batch of rows goes to
 * the block with the least left to send, so that their requests end together.
 */
final class TaskBlocks implements AutoCloseable {
  /**
   * A smaller block uploads in under a second, which is about what it costs of the table's limit on
   * blocks.
   */
  static final long SMALLEST_BLOCK_BYTES = 8 << 20;

  /**
   * When blocks are added, and when they are sent before the task ends.
   *
   * @param backlogBytes what every block must have left to send before another begins
   * @param slowestRate in bytes a second. A slower task gains little from sending early, and would
   *     hold a slot of the quota for long
   * @param idleTimeout as for {@link EarlyUpload}. It frees the slot for the task's own reads
   */
  record Pace(long backlogBytes, long slowestRate, Duration idleTimeout) {
    static final Pace USUAL = new Pace(SMALLEST_BLOCK_BYTES, 4 << 20, Duration.ofSeconds(10));
  }

  private final MaxCompute service;
  private final WriteHandle handle;
  private final int task;
  private final long attempt;
  private final List<Column> columns;
  private final Pace pace;
  private final WireFormat format;
  private final Spool spool;
  private final EncodeBuffers buffers = new EncodeBuffers();
  private final BlockSender sender;
  private final List<SpooledBlock> blocks = new ArrayList<>();
  private final Map<Integer, EarlyUpload> early = new HashMap<>();
  private final long start = System.nanoTime();
  private final BatchBuilder rows;
  private boolean maySendEarly;

  TaskBlocks(
      MaxCompute service,
      WriteHandle handle,
      int task,
      long attempt,
      List<Column> columns,
      Path spoolDirectory,
      Pace pace) {
    this.service = service;
    this.handle = handle;
    this.task = task;
    this.attempt = attempt;
    this.columns = columns;
    this.pace = pace;
    format = FormatChoice.of(service.settings(), columns);
    spool = new Spool(spoolDirectory, service.settings().get(Options.BUFFER_SIZE) / 2);
    rows = new BatchBuilder(columns, handle.maxFieldSize());
    sender = new BlockSender(service);
    // A failed early upload counts against the limit on blocks, so the limit must allow sending
    // each block twice.
    int perTask = handle.layout().blocksPerTask();
    maySendEarly =
        attempt == 0
            && perTask > 1
            && 2L * perTask * handle.tasks() <= Uploads.BLOCKS_PER_FIVE_MINUTES;
  }

  /** Takes the values of the next row. */
  BatchBuilder row() {
    return rows;
  }

  void endRow() {
    rows.endRow();
    if (rows.sizeInBytes() >= BlockBuffer.BATCH_BYTES
        || rows.rowCount() >= BlockBuffer.BATCH_ROWS) {
      spoolBatch();
      sendEarly();
    }
  }

  /**
   * Sends the blocks, or puts a small one into the result. Call it only once the engine has allowed
   * this attempt to commit.
   */
  TaskResult finish(List<PartitionSpec> partitions) {
    if (rows.rowCount() > 0) {
      spoolBatch();
    }
    blocks.forEach(SpooledBlock::finish);
    List<InlineRows> inline = List.of();
    if (blocks.size() == 1
        && early.isEmpty()
        && blocks.get(0).bytes() <= handle.layout().inlineBytes()) {
      inline = List.of(blocks.remove(0).inline());
    }
    List<Integer> indexes = new ArrayList<>(IntStream.range(0, blocks.size()).boxed().toList());
    indexes.addAll(leftOver());
    List<PendingSession> sent = PendingSession.merge(Threads.callEach(indexes, this::send));
    return new TaskResult(task, sent, List.of(), partitions, inline, false);
  }

  /** Abandons what is not sent. */
  @Override
  public void close() {
    early.values().forEach(EarlyUpload::abandon);
    spool.close();
  }

  private void spoolBatch() {
    int emptiest = 0;
    for (int i = 1; i < blocks.size(); i++) {
      emptiest = backlog(i) < backlog(emptiest) ? i : emptiest;
    }
    if (blocks.isEmpty()
        || (backlog(emptiest) >= pace.backlogBytes()
            && blocks.size() < handle.layout().blocksPerTask())) {
      emptiest = blocks.size();
      blocks.add(new SpooledBlock(format, columns, spool, buffers));
    }
    blocks.get(emptiest).add(rows.batch());
    rows.reset();
  }

  private long backlog(int index) {
    EarlyUpload upload = early.get(index);
    return blocks.get(index).bytes()
        - (upload == null || upload.hasEnded() ? 0 : upload.bytesSent());
  }

  private void sendEarly() {
    maySendEarly &= early.values().stream().noneMatch(EarlyUpload::hasEnded);
    long bytes = blocks.stream().mapToLong(SpooledBlock::bytes).sum();
    if (!maySendEarly
        || bytes < pace.backlogBytes()
        || bytes < pace.slowestRate() * ((System.nanoTime() - start) / 1e9)) {
      return;
    }
    for (int i = early.size(); i < blocks.size(); i++) {
      SpooledBlock block = blocks.get(i);
      early.put(
          i,
          new EarlyUpload(
              service,
              handle.sessionOf(task),
              id(i),
              block,
              sender.formatOf(block, handle.addedColumns()),
              pace.idleTimeout()));
    }
  }

  /** The blocks of the range that an earlier attempt filled and this one does not. */
  private List<Integer> leftOver() {
    if (attempt == 0 || blocks.size() == handle.layout().blocksPerTask()) {
      return List.of();
    }
    Map<Integer, UploadStatus.Block> listed =
        service.uploads().status(handle.sessionOf(task), true).blocks();
    return IntStream.range(blocks.size(), handle.layout().blocksPerTask())
        .filter(
            i ->
                Optional.ofNullable(listed.get(id(i)))
                    .filter(block -> block.rows() > 0)
                    .isPresent())
        .boxed()
        .toList();
  }

  private PendingSession send(int index) {
    UploadSession session = handle.sessionOf(task);
    Block block = index < blocks.size() ? blocks.get(index) : BlockSender.emptyBlock(columns);
    EarlyUpload upload = early.get(index);
    return upload != null && upload.await()
        ? BlockSender.firstAttempt(session, id(index), block)
        : sender.send(session, id(index), block, handle.addedColumns(), attempt);
  }

  private int id(int index) {
    return handle.layout().firstBlock(task) + index;
  }
}
