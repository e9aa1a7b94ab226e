package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Deque;

/** The memory for downloads that run ahead of their readers, divided evenly among those readers. */
final class PrefetchMemory {
  static final int PAGE_BYTES = 128 * 1024;
  static final PrefetchMemory OF_JVM = new PrefetchMemory(MemoryBudget.shareOfHeap());

  /**
   * With this much, each of eight requests lasts over half a second, and longer ones are no faster.
   */
  private static final long MOST_PER_READER = 48 << 20;

  private final MemoryBudget budget;
  private final Deque<byte[]> freePages = new ArrayDeque<>();
  private int readers;

  PrefetchMemory(MemoryBudget budget) {
    this.budget = budget;
  }

  synchronized void addReader() {
    readers++;
  }

  synchronized void removeReader() {
    if (--readers == 0) {
      freePages.clear();
    }
  }

  /** What one reader may hold now. */
  synchronized long share() {
    return Math.min(MOST_PER_READER, budget.total() / Math.max(1, readers));
  }

  /**
   * Can fail even within the reader's share, because earlier readers may still hold larger shares.
   */
  boolean tryReserve(long bytes) {
    return budget.tryReserve(bytes);
  }

  void release(long bytes) {
    budget.release(bytes);
  }

  synchronized byte[] takePage() {
    return freePages.isEmpty() ? new byte[PAGE_BYTES] : freePages.pop();
  }

  synchronized void recycle(byte[] page) {
    if (readers > 0) {
      freePages.push(page);
    }
  }
}
