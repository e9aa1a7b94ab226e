package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Downloads one request on a thread of its own, into a bounded number of pages. The bytes stay as
 * they came, compressed, so the same memory holds several times the rows.
 */
final class Prefetch extends InputStream {
  private static final int PAGE_BYTES = PrefetchMemory.PAGE_BYTES;

  private record Page(byte[] bytes, int length) {}

  private final PrefetchMemory memory;
  private final long reserved;
  private final int mostPages;
  private final Thread thread;
  private final Deque<Page> filled = new ArrayDeque<>();
  private @Nullable Reply reply;
  private @Nullable Throwable failure;
  private boolean ended;
  private boolean closed;

  // Touched by the reading thread only.
  private @Nullable Page current;
  private int position;

  private Prefetch(Supplier<Reply> request, PrefetchMemory memory, long reserved) {
    this.memory = memory;
    this.reserved = reserved;
    mostPages = (int) Math.max(1, reserved / PAGE_BYTES);
    thread = Threads.daemon("download", () -> download(request));
  }

  /** Null if the budget has no room for {@code mostBytes}. */
  static @Nullable Prefetch tryStart(
      Supplier<Reply> request, PrefetchMemory memory, long mostBytes) {
    if (!memory.tryReserve(mostBytes)) {
      return null;
    }
    Prefetch prefetch = new Prefetch(request, memory, mostBytes);
    prefetch.thread.start();
    return prefetch;
  }

  /** Waits for the reply to begin, and throws what the request threw. */
  synchronized Reply reply() {
    try {
      while (reply == null) {
        if (ended) {
          throw failure instanceof RuntimeException refusal
              ? refusal
              : new MaxComputeException("Cannot download: " + failure, failure);
        }
        wait();
      }
      return reply;
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted("download");
    }
  }

  /** Whether the connection is no longer in use. */
  synchronized boolean hasEnded() {
    return ended;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    Page page = current;
    if (page == null || position == page.length()) {
      if (page != null) {
        memory.recycle(page.bytes());
        current = null;
      }
      page = take();
      if (page == null) {
        return -1;
      }
      current = page;
      position = 0;
    }
    int count = Math.min(length, page.length() - position);
    System.arraycopy(page.bytes(), position, into, offset, count);
    position += count;
    return count;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    memory.release(reserved);
    filled.forEach(page -> memory.recycle(page.bytes()));
    filled.clear();
    if (reply != null) {
      reply.close();
    }
    thread.interrupt();
  }

  /**
   * Returns the bytes that arrived before a failure first, so that their rows need not be fetched
   * again.
   */
  private synchronized @Nullable Page take() throws IOException {
    try {
      while (filled.isEmpty() && !ended) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("cancelled");
    }
    if (filled.isEmpty() && failure != null) {
      throw failure instanceof IOException broken ? broken : new IOException(failure);
    }
    notifyAll();
    return filled.poll();
  }

  private void download(Supplier<Reply> request) {
    Throwable outcome = null;
    try (Reply opened = request.get()) {
      begin(opened);
      for (boolean more = true; more; ) {
        awaitRoom();
        more = fillPage(opened.body());
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      outcome = e;
    }
    end(outcome);
  }

  private boolean fillPage(InputStream body) throws IOException {
    byte[] bytes = memory.takePage();
    int length = 0;
    try {
      while (length < PAGE_BYTES) {
        int count = body.read(bytes, length, PAGE_BYTES - length);
        if (count < 0) {
          return false;
        }
        length += count;
      }
      return true;
    } finally {
      add(new Page(bytes, length));
    }
  }

  private synchronized void begin(Reply opened) {
    reply = opened;
    notifyAll();
  }

  private synchronized void awaitRoom() throws InterruptedException {
    while (filled.size() >= mostPages && !closed) {
      wait();
    }
    if (closed) {
      throw new InterruptedException();
    }
  }

  private synchronized void add(Page page) {
    if (page.length() == 0 || closed) {
      memory.recycle(page.bytes());
    } else {
      filled.add(page);
      notifyAll();
    }
  }

  private synchronized void end(@Nullable Throwable outcome) {
    failure = outcome;
    ended = true;
    notifyAll();
  }
}
