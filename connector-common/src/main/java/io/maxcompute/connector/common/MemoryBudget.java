package io.maxcompute.connector.common;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bytes that all tasks of the JVM share. A reservation never waits. A task that is refused must
 * work without the memory.
 */
public final class MemoryBudget {
  /** An engine leaves about 40% of the heap to user code, and a connector counts as user code. */
  private static final int HEAP_SHARE = 8;

  private final long total;
  private final AtomicLong reserved = new AtomicLong();

  public MemoryBudget(long total) {
    this.total = total;
  }

  /** An eighth of the heap. */
  public static MemoryBudget shareOfHeap() {
    return new MemoryBudget(Runtime.getRuntime().maxMemory() / HEAP_SHARE);
  }

  public long total() {
    return total;
  }

  public boolean tryReserve(long bytes) {
    return reserved.getAndUpdate(held -> held + bytes > total ? held : held + bytes) + bytes
        <= total;
  }

  public void release(long bytes) {
    reserved.addAndGet(-bytes);
  }
}
