package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Up to {@code sink.streams} uploads at once. One more makes the caller wait, which slows its
 * input.
 */
final class BackgroundUploads<R> implements AutoCloseable {
  private final Semaphore streams;
  private final List<Future<R>> running = new ArrayList<>();
  private final List<R> results = new ArrayList<>();
  private final AtomicLong bytes = new AtomicLong();
  private volatile boolean closed;

  BackgroundUploads(Settings settings) {
    streams = new Semaphore(settings.get(Options.SINK_STREAMS));
  }

  /** Give this to {@code MaxCompute.until}, so that closing cancels the uploads. */
  boolean isClosed() {
    return closed;
  }

  /** Releases the block afterwards, whatever happens. */
  void start(SpooledBlock block, Supplier<R> upload) {
    long size = block.bytes();
    bytes.addAndGet(size);
    try {
      streams.acquire();
    } catch (InterruptedException e) {
      block.release();
      throw MaxComputeException.interrupted("upload");
    }
    running.add(
        Threads.start(
            "upload",
            () -> {
              try {
                return upload.get();
              } finally {
                bytes.addAndGet(-size);
                streams.release();
                block.release();
              }
            }));
    check();
  }

  /** Throws the failure of any upload that has ended. */
  void check() {
    for (Iterator<Future<R>> each = running.iterator(); each.hasNext(); ) {
      Future<R> upload = each.next();
      if (upload.isDone()) {
        results.add(Threads.await(upload, "upload"));
        each.remove();
      }
    }
  }

  /** Waits for all uploads, and returns the results since the last call. */
  List<R> finish() {
    running.forEach(upload -> Threads.await(upload, "upload"));
    check();
    List<R> all = List.copyOf(results);
    results.clear();
    return all;
  }

  long bytes() {
    return bytes.get();
  }

  @Override
  public void close() {
    closed = true;
  }
}
