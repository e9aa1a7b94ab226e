package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds the encoded blocks of one writer until they may be sent: first in memory, then in one file.
 * So a slow producer holds no connection, and a failed request can be sent again. One thread
 * writes, and others may read meanwhile.
 */
final class Spool implements AutoCloseable {
  private static final int PAGE_BYTES = 256 * 1024;

  private static final MemoryBudget OF_JVM = MemoryBudget.shareOfHeap();

  private final Path directory;
  private final long mostPagesInMemory;
  private final MemoryBudget budget;
  private final List<byte[]> inMemory = new ArrayList<>();
  private @Nullable FileChannel file;

  /** The page being filled. It grows, so that a task with few rows costs little. */
  private byte[] tail = new byte[4096];

  private long size;
  private boolean closed;

  Spool(Path directory, long memoryBytes) {
    this(directory, memoryBytes, OF_JVM);
  }

  Spool(Path directory, long memoryBytes, MemoryBudget budget) {
    this.directory = directory;
    this.budget = budget;
    mostPagesInMemory = memoryBytes / PAGE_BYTES;
  }

  Body newBody() {
    return new Body();
  }

  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
    budget.release((long) inMemory.size() * PAGE_BYTES);
    inMemory.clear();
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void append(byte[] bytes, int offset, int length) {
    for (int done = 0; done < length; ) {
      int used = (int) (size % PAGE_BYTES);
      int count = Math.min(length - done, PAGE_BYTES - used);
      if (used + count > tail.length) {
        tail = Arrays.copyOf(tail, Math.min(PAGE_BYTES, 2 * (used + count)));
      }
      System.arraycopy(bytes, offset + done, tail, used, count);
      done += count;
      size += count;
      if (used + count == PAGE_BYTES) {
        storeTail();
      }
    }
  }

  private void storeTail() {
    if (file == null && inMemory.size() < mostPagesInMemory && budget.tryReserve(PAGE_BYTES)) {
      inMemory.add(tail);
      tail = new byte[PAGE_BYTES];
      return;
    }
    try {
      if (file == null) {
        // On POSIX systems this unlinks it at once, so not even a killed JVM leaves it behind.
        file =
            FileChannel.open(
                Files.createTempFile(Files.createDirectories(directory), "maxcompute-", ".spool"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      for (ByteBuffer page = ByteBuffer.wrap(tail); page.hasRemaining(); ) {
        file.write(page);
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Reads within one page. */
  private int read(long position, byte[] into, int offset, int length) {
    long page = position / PAGE_BYTES;
    int within = (int) (position % PAGE_BYTES);
    int count = Math.min(length, PAGE_BYTES - within);
    if (page < inMemory.size() || page == size / PAGE_BYTES) {
      System.arraycopy(
          page < inMemory.size() ? inMemory.get((int) page) : tail, within, into, offset, count);
      return count;
    }
    try {
      int read =
          file == null
              ? -1
              : file.read(
                  ByteBuffer.wrap(into, offset, count),
                  position - (long) inMemory.size() * PAGE_BYTES);
      if (read < 0) {
        throw new IOException("the file is shorter than what was written to it");
      }
      return read;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Unchecked, so that a full disk is not retried as if it were the network. */
  private MaxComputeException failure(IOException cause) {
    return new MaxComputeException(
        "Cannot spool rows in "
            + directory
            + ": "
            + cause
            + ". A task needs local disk for its compressed output: free some, or use more tasks.",
        cause);
  }

  /** The bytes of one block, which may lie scattered among those of others. */
  final class Body extends OutputStream {
    /** Pairs of a start and an end in the spool. */
    private long[] extents = new long[2];

    private int used;
    private volatile long length;
    private boolean complete;

    long length() {
      return length;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
      synchronized (Spool.this) {
        if (used == 0 || extents[used - 1] != size) {
          extents = used == extents.length ? Arrays.copyOf(extents, 2 * used) : extents;
          extents[used] = size;
          used += 2;
        }
        append(bytes, offset, count);
        extents[used - 1] = size;
        length += count;
        Spool.this.notifyAll();
      }
    }

    /** Lets readers reach the end. */
    @Override
    public void close() {
      synchronized (Spool.this) {
        complete = true;
        Spool.this.notifyAll();
      }
    }

    /** Reads a body that is closed. */
    InputStream open() {
      return new Reader(Duration.ZERO);
    }

    /** Reads a body that may still grow, and fails if it does not for {@code idleTimeout}. */
    Reader follow(Duration idleTimeout) {
      return new Reader(idleTimeout);
    }

    final class Reader extends InputStream {
      private final Duration idleTimeout;
      private int extent;
      private long doneInExtent;
      private volatile long position;

      private Reader(Duration idleTimeout) {
        this.idleTimeout = idleTimeout;
      }

      long position() {
        return position;
      }

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] into, int offset, int count) throws IOException {
        synchronized (Spool.this) {
          awaitBytesOrEnd();
          if (position == length) {
            return -1;
          }
          while (extents[extent] + doneInExtent == extents[extent + 1]) {
            extent += 2;
            doneInExtent = 0;
          }
          long at = extents[extent] + doneInExtent;
          int read =
              Spool.this.read(at, into, offset, (int) Math.min(count, extents[extent + 1] - at));
          doneInExtent += read;
          position += read;
          return read;
        }
      }

      private void awaitBytesOrEnd() throws IOException {
        long deadline = System.nanoTime() + idleTimeout.toNanos();
        try {
          while (position == length && !complete && !closed) {
            long left = deadline - System.nanoTime();
            if (left <= 0) {
              throw new IOException("no rows came for " + idleTimeout.toMillis() + " ms");
            }
            TimeUnit.NANOSECONDS.timedWait(Spool.this, left);
          }
        } catch (InterruptedException e) {
          throw MaxComputeException.interrupted("upload");
        }
        if (closed) {
          throw new MaxComputeException("Cannot upload: the work was cancelled");
        }
      }
    }
  }
}
