package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.common.http.Threads;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.GZIPOutputStream;

/** Compresses chunks in parallel, each as a gzip member, and passes them on in order. */
final class Gzip implements Output {
  private record Member(CompletableFuture<byte[]> bytes, long rows) {}

  private final Output next;
  private final int level;
  private final int depth = Math.min(16, 2 * Runtime.getRuntime().availableProcessors());
  private final ExecutorService pool =
      Executors.newFixedThreadPool(depth / 2, task -> Threads.daemon("gzip", task));
  private final Deque<Member> pending = new ArrayDeque<>();

  Gzip(Output next, int level) {
    this.next = next;
    this.level = level;
  }

  /** One member. A flush writes out all that it has taken, so that the file's size is known. */
  static OutputStream stream(OutputStream out, int level) throws IOException {
    return new GZIPOutputStream(out, 1 << 16, true) {
      {
        def.setLevel(level);
      }
    };
  }

  static byte[] member(byte[] text, int level) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length / 2);
    try (OutputStream out = stream(bytes, level)) {
      out.write(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  @Override
  public long rowsKept() {
    return next.rowsKept();
  }

  @Override
  public void write(byte[] text, int length, long rows) throws IOException {
    byte[] copy = Arrays.copyOf(text, length);
    pending.add(new Member(CompletableFuture.supplyAsync(() -> member(copy, level), pool), rows));
    // A chunk of one huge row is not queued, which keeps memory bounded.
    drainTo(length > Export.CHUNK_BYTES ? 0 : depth);
  }

  @Override
  public void finish() throws IOException {
    drainTo(0);
    next.finish();
  }

  @Override
  public void close() throws IOException {
    pool.shutdownNow();
    next.close();
  }

  private void drainTo(int left) throws IOException {
    while (pending.size() > left) {
      Member member = pending.remove();
      byte[] bytes = member.bytes().join();
      next.write(bytes, bytes.length, member.rows());
    }
  }
}
