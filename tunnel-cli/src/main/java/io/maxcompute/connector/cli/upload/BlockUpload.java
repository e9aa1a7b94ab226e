package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.cli.run.Progress;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.cli.run.Workers;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.NotPublishedException;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.commit.SessionState;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Sends blocks in parallel as the tasks of one batch write, and commits them together. */
final class BlockUpload {
  private static final long DEFAULT_BLOCK = 100 << 20;
  private static final long SMALLEST_USEFUL_BLOCK = 8 << 20;
  private static final long SMALL_INPUT = 1 << 20;
  private static final String BLOCK_BYTES = "block-bytes";

  private final Run run;
  private final WriteSpec spec;
  private final BatchWrite write;
  private final UploadState state;
  private boolean partlyPublished;
  private @Nullable WriteHandle current;

  BlockUpload(Run run, WriteSpec spec) {
    this.run = run;
    this.spec = spec;
    write = new BatchWrite(run.service(), spec);
    state = new UploadState(run.session());
  }

  /** The session's block size. It is stored, since other blocks would not match those sent. */
  static long blockBytes(LoadContext load) throws IOException {
    Session session = load.run().session();
    if (session.find(BLOCK_BYTES).isEmpty()) {
      long total = load.textBytes();
      long share =
          total == 0
              ? DEFAULT_BLOCK
              : Math.max(SMALLEST_USEFUL_BLOCK, total / load.options().threads() + 1);
      long wanted =
          load.options().blockBytes() > 0
              ? load.options().blockBytes()
              : Math.min(DEFAULT_BLOCK, share);
      long needed = total / load.run().service().settings().get(Options.MAX_BLOCKS) + 1;
      session.set(Map.of(BLOCK_BYTES, String.valueOf(Math.max(wanted, needed))));
    }
    return Long.parseLong(session.get(BLOCK_BYTES));
  }

  /**
   * Finishes a commit that an earlier run began, without reading files. The service is asked even
   * if history knows of no commit, because a loss of power can take the last entries.
   *
   * @return whether the rows are published
   */
  boolean recoverCommit() throws IOException {
    WriteHandle handle = state.handle().orElse(null);
    if (handle == null) {
      return false;
    }
    Optional<Integer> blocks = state.commitInDoubt();
    if (blocks.isPresent() && handle.route() != WriteHandle.Route.SHARED) {
      return finishCommit(handle.withTasks(blocks.get()), state.results());
    }
    if (handle.route() == WriteHandle.Route.PER_PARTITION) {
      partlyPublished = write.state(handle, state.results()).isPastCommit();
      return false;
    }
    SessionState status = write.state(handle, state.results());
    if (status.isPastCommit()) {
      return blocks.isPresent()
          ? finishCommit(handle.withTasks(blocks.get()), state.results())
          : finishCommit(handle.withTasks(1), List.of(unrecordedResult()));
    }
    if (status.hasEndedOtherwise() && blocks.isPresent()) {
      throw new OutcomeUnknownException(
          "An earlier run began to commit %s, which has ended since: outcome unknown. Check the table, and upload the files again if their rows are missing."
              .formatted(handle.sessions().get(0)),
          null);
    }
    if (status.hasEndedOtherwise()) {
      run.reporter()
          .say("The service no longer has the blocks sent earlier, so all are sent again.");
      startOver();
    }
    return false;
  }

  /** Gives up what earlier runs sent. */
  void startOver() throws IOException {
    if (partlyPublished) {
      throw new PublishedException(
          "Cannot start over: %s holds some or all rows of the files as they were. To replace them, upload with -ow true."
              .formatted(spec.table().id()),
          null);
    }
    state.handle().ifPresent(handle -> write.abort(handle, List.of()));
    state.clear();
  }

  /**
   * Whether an earlier run left a write that can continue. It is aborted if 'sink.mode' now asks
   * for another route.
   */
  boolean continuesEarlierWrite() throws IOException {
    WriteHandle handle = state.handle().orElse(null);
    if (handle == null) {
      return false;
    }
    boolean staged = handle.route() == WriteHandle.Route.STAGED;
    Settings settings = run.service().settings();
    Options.SinkMode other = staged ? Options.SinkMode.DIRECT : Options.SinkMode.STAGED;
    if (!settings.isDefault(Options.SINK_MODE) && settings.get(Options.SINK_MODE) == other) {
      run.reporter()
          .say(
              "The blocks sent earlier took another route than 'sink.mode' asks for, so all are sent again.");
      startOver();
      return false;
    }
    if (!staged) {
      // An earlier release sent overwrites of transactional tables over Tunnel.
      spec.checkUploadable("Resume with -o sink.mode=staged.");
    }
    return true;
  }

  BlockParser upload(LoadContext load) throws IOException {
    long blockBytes = blockBytes(load);
    long attempt = state.handle().isEmpty() ? 0 : run.attempt();
    // Beginning the write creates the partition, which an overwrite without rows must not do.
    if (!spec.overwrites() || !load.options().createsPartitions()) {
      handle(load);
    }
    BlockParser parser = new BlockParser(load, "upload", true);
    AtomicInteger blocks = new AtomicInteger();
    try {
      Workers.run(
          load.options().threads(),
          workers ->
              blocks.set(
                  Splitter.split(
                      load,
                      blockBytes,
                      block -> {
                        WriteHandle handle = handleFor(load, block);
                        return block.startOn(
                            workers, () -> send(load, parser, handle, block, attempt));
                      })));
      load.inputs().checkNotModified();
      load.checkOverwriteHasRows(parser);
      if (!spec.dynamicColumns().isEmpty()) {
        load.checkPartitions(
            state.results().stream().flatMap(result -> result.partitions().stream()).toList());
      }
    } catch (IOException | RuntimeException e) {
      // Sent blocks are kept only if a resume can finish the write from the same input.
      if (e instanceof BadInputException || !load.inputs().canReread()) {
        startOver();
      }
      throw e;
    }
    commit(handle(load).withTasks(blocks.get()));
    return parser;
  }

  /** Returns the write that this run continues, and begins one if there is none. */
  private WriteHandle handle(LoadContext load) throws IOException {
    if (current == null) {
      if (state.handle().isEmpty()) {
        int maxBlocks = run.service().settings().get(Options.MAX_BLOCKS);
        state.begin(
            write.begin((int) Math.min(maxBlocks, load.textBytes() / blockBytes(load) + 1)));
      }
      current = state.handle().orElseThrow();
      current.sessions().forEach(session -> run.reporter().log("Writing to " + session));
    }
    return current;
  }

  /**
   * As {@link #handle}, but a small input is scanned before the write begins, because it may hold
   * only blank lines or bad records. Closes the block after a failure.
   */
  private WriteHandle handleFor(LoadContext load, Block block) throws IOException {
    try {
      // Only the last block is shorter than the block size.
      if (current == null && block.bytes() < Math.min(SMALL_INPUT, blockBytes(load))) {
        new InputScan(load, false).checkOnly(block);
      }
      return handle(load);
    } catch (IOException | RuntimeException e) {
      block.close();
      throw e;
    }
  }

  private void send(
      LoadContext load, BlockParser parser, WriteHandle handle, Block block, long attempt)
      throws IOException {
    Optional<UploadState.SentBlock> earlier = state.sent(block.index);
    if (earlier.isPresent()) {
      parser.addResumed(block, earlier.get().result().rows(), earlier.get().discarded());
      return;
    }
    if (block.index >= handle.blocksPerSession()) {
      throw new BadInputException(
          "The input takes more than the "
              + handle.blocksPerSession()
              + " blocks of a session. Give a larger -bs.");
    }
    long start = System.nanoTime();
    try (TaskWriter writer =
        write.openTask(
            handle.withTasks(block.index + 1),
            block.index,
            attempt,
            run.host().temporaryDirectory())) {
      long discarded = parser.parse(block, writer);
      long parsed = System.nanoTime();
      state.add(new UploadState.SentBlock(writer.finish(), discarded));
      String times = Progress.times(parsed - start, System.nanoTime() - parsed);
      run.reporter()
          .step(
              "upload block complete, "
                  + block.describe(discarded)
                  + (load.options().showsTime() ? times : ""));
    } catch (ServiceException e) {
      run.reporter().step("upload block failed, block id: " + block.number());
      throw e;
    }
  }

  private void commit(WriteHandle handle) throws IOException {
    run.checkCancelled();
    boolean mayHavePublished = partlyPublished || state.commitInDoubt().isPresent();
    state.beginCommit(handle.tasks());
    if (mayHavePublished) {
      write.commitAgain(handle, state.results());
      return;
    }
    try {
      write.commit(handle, state.results());
    } catch (NotPublishedException e) {
      state.cancelCommit();
      // A staged write drops its table when it fails.
      if (handle.route() == WriteHandle.Route.STAGED) {
        startOver();
      }
      throw e;
    }
  }

  /** False if the earlier run's INSERT is known to have failed, so that all must be sent again. */
  private boolean finishCommit(WriteHandle handle, List<TaskResult> results) throws IOException {
    try {
      write.commitAgain(handle, results);
      return true;
    } catch (NotPublishedException e) {
      if (handle.route() != WriteHandle.Route.STAGED) {
        throw e;
      }
      run.reporter()
          .say("The earlier commit failed, so all blocks are sent again. " + e.getMessage());
      startOver();
      return false;
    }
  }

  /**
   * Stands in for all blocks, because a history that lost the commit may have lost their results
   * too.
   */
  private TaskResult unrecordedResult() throws IOException {
    List<PartitionSpec> partitions =
        state.results().stream()
            .flatMap(result -> result.partitions().stream())
            .distinct()
            .toList();
    return TaskResult.tooLate(0, partitions);
  }
}
