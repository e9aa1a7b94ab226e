package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.cli.run.Workers;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.PublishedException;
import io.maxcompute.connector.common.write.TaskResult;
import io.maxcompute.connector.common.write.TaskWriter;
import io.maxcompute.connector.common.write.WriteHandle;
import io.maxcompute.connector.common.write.WriteSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Sends blocks side by side as the tasks of one batch write, and commits them together. */
final class BlockUpload {
  private static final long USUAL_BLOCK = 100 << 20;
  private static final long SMALLEST_USEFUL_BLOCK = 8 << 20;
  private static final String BLOCK_BYTES = "block-bytes";

  private final Run run;
  private final WriteSpec spec;
  private final BatchWrite write;
  private final Ledger ledger;

  BlockUpload(Run run, WriteSpec spec) {
    this.run = run;
    this.spec = spec;
    write = new BatchWrite(run.service(), spec);
    ledger = new Ledger(run.session());
  }

  /** The session's block size. It is stored, since other blocks would not match those sent. */
  static long blockBytes(Load load) throws IOException {
    Session session = load.run().session();
    if (session.find(BLOCK_BYTES).isEmpty()) {
      long total = load.textBytes();
      long share =
          total == 0
              ? USUAL_BLOCK
              : Math.max(SMALLEST_USEFUL_BLOCK, total / load.options().threads() + 1);
      long wanted =
          load.options().blockBytes() > 0
              ? load.options().blockBytes()
              : Math.min(USUAL_BLOCK, share);
      long needed = total / load.run().service().settings().get(Options.MAX_BLOCKS) + 1;
      session.set(Map.of(BLOCK_BYTES, String.valueOf(Math.max(wanted, needed))));
    }
    return Long.parseLong(session.get(BLOCK_BYTES));
  }

  /**
   * Settles a commit that an earlier run began, which needs no file.
   *
   * @return whether the rows are published
   */
  boolean settleEarlierCommit() throws IOException {
    Optional<WriteHandle> handle = ledger.handle();
    Optional<Integer> blocks = ledger.commitInDoubt();
    if (handle.isEmpty() || blocks.isEmpty()) {
      return false;
    }
    if (handle.get().route() == WriteHandle.Route.SHARED) {
      Optional<UploadStatus> status = status(handle.get());
      if (status.filter(UploadStatus::isOpen).isPresent()) {
        return false;
      }
      if (status.filter(known -> known.isCommitted() || known.isCommitting()).isEmpty()) {
        throw new OutcomeUnknownException(
            "An earlier run began to commit "
                + handle.get().sessions().get(0)
                + ", which has ended since: outcome unknown. Check the table, and upload the files again if their rows are missing.",
            null);
      }
    }
    commit(handle.get(), blocks.get());
    return true;
  }

  /** Gives up what earlier runs sent. */
  void startOver() throws IOException {
    ledger.handle().ifPresent(write::abort);
    ledger.clear();
  }

  /** Whether an earlier run left a write that can go on. One that cannot is given up. */
  boolean continuesEarlierWrite() throws IOException {
    Optional<WriteHandle> handle = ledger.handle();
    if (handle.isPresent()
        && !handle.get().sessions().isEmpty()
        && status(handle.get()).filter(UploadStatus::isOpen).isEmpty()) {
      run.reporter()
          .say("The service no longer has the blocks sent earlier, so all are sent again.");
      startOver();
    }
    return ledger.handle().isPresent();
  }

  Pass upload(Load load) throws IOException {
    long blockBytes = blockBytes(load);
    boolean fresh = ledger.handle().isEmpty();
    if (fresh) {
      int mostBlocks = run.service().settings().get(Options.MAX_BLOCKS);
      ledger.begin(write.begin((int) Math.min(mostBlocks, load.textBytes() / blockBytes + 1)));
    }
    WriteHandle handle = ledger.handle().orElseThrow();
    handle.sessions().forEach(session -> run.reporter().log("Writing to " + session));
    Pass pass = new Pass(load, "upload", true);
    AtomicInteger blocks = new AtomicInteger();
    try {
      Workers.run(
          load.options().threads(),
          workers ->
              blocks.set(
                  Splitter.split(
                      load,
                      blockBytes,
                      block ->
                          Upload.start(
                              workers,
                              block,
                              () -> send(load, pass, handle, block, fresh ? 0 : run.attempt())))));
      load.inputs().checkUntouched();
      if (spec.overwrites() && pass.rows() == 0 && pass.discarded() > 0) {
        throw new BadInputException(
            "Every record is bad, so the overwrite would leave nothing. 'tunnel show log' says why.");
      }
      if (!spec.dynamicColumns().isEmpty()) {
        load.checkPartitions(
            results(blocks.get()).stream()
                .flatMap(result -> result.partitions().stream())
                .toList());
      }
    } catch (IOException | RuntimeException e) {
      // Blocks are worth keeping only while the same input can finish the write.
      if (e instanceof BadInputException || !load.inputs().canReread()) {
        startOver();
      }
      throw e;
    }
    commit(handle, blocks.get());
    return pass;
  }

  private void send(Load load, Pass pass, WriteHandle handle, Block block, long attempt)
      throws IOException {
    Optional<Ledger.Sent> earlier = ledger.sent(block.index);
    if (earlier.isPresent()) {
      pass.inherit(block, earlier.get().result().rows(), earlier.get().discarded());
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
        TaskWriter.open(
            run.service(),
            spec,
            withTasks(handle, block.index + 1),
            block.index,
            attempt,
            run.host().temporaryDirectory())) {
      long discarded = pass.parse(block, writer);
      long parsed = System.nanoTime();
      ledger.add(new Ledger.Sent(writer.finish(), discarded));
      String times =
          ", local time "
              + (parsed - start) / 1_000_000
              + " ms, network time "
              + (System.nanoTime() - parsed) / 1_000_000
              + " ms";
      run.reporter()
          .step(
              "upload block complete, block id: "
                  + block.number()
                  + (discarded > 0 ? " [bad " + discarded + "]" : "")
                  + (load.options().showsTime() ? times : ""));
    } catch (ServiceException e) {
      run.reporter().step("upload block failed, block id: " + block.number());
      throw e;
    }
  }

  private void commit(WriteHandle handle, int blocks) throws IOException {
    List<TaskResult> results = results(blocks);
    boolean doubtedBefore = ledger.commitInDoubt().isPresent();
    ledger.beginCommit(blocks);
    try {
      write.commit(withTasks(handle, blocks), results);
    } catch (OutcomeUnknownException | PublishedException e) {
      throw e;
    } catch (MaxComputeException e) {
      // This attempt published nothing, which says nothing about an earlier one.
      if (doubtedBefore) {
        throw new OutcomeUnknownException(
            "Cannot confirm the commit that an earlier run began: outcome unknown. This run failed as follows. "
                + e.getMessage(),
            e);
      }
      ledger.cancelCommit();
      throw e;
    }
  }

  private List<TaskResult> results(int blocks) throws IOException {
    List<TaskResult> results = new ArrayList<>();
    for (int block = 0; block < blocks; block++) {
      // The commit refuses a list with a gap.
      ledger.sent(block).ifPresent(sent -> results.add(sent.result()));
    }
    return results;
  }

  /** Empty when the service has forgotten the session. */
  private Optional<UploadStatus> status(WriteHandle handle) {
    try {
      return Optional.of(run.service().uploads().status(handle.sessions().get(0), false));
    } catch (ServiceException e) {
      if (e.isNotFound() && !e.code().isEmpty()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** How many blocks gzip or a pipe holds is known only at its end. All fit the first session. */
  private static WriteHandle withTasks(WriteHandle handle, int tasks) {
    return new WriteHandle(
        handle.route(),
        handle.sessions(),
        tasks,
        handle.blocksPerSession(),
        handle.maxFieldSize(),
        handle.addedColumns());
  }
}
