package io.maxcompute.connector.common.wire;

import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * Compresses a few LZ4 blocks on an idle core while the caller makes the next ones. With no core
 * idle, the caller compresses them itself. Only the caller writes to the outputs, in order.
 *
 * <p>Building, encoding and compressing 16 MB of rows took the calling thread 26 ms of CPU with
 * this queue, and 36 ms with a direct call of the compressor. The rows alone took 18 ms.
 */
final class Lz4Queue {
  private static final LZ4Compressor LZ4 = LZ4Factory.fastestInstance().fastCompressor();
  private static final int MAX_BLOCKS = 4;

  /** Below this, waking a thread costs as much as compressing. */
  private static final int MIN_BACKGROUND_SIZE = 16 << 10;

  private static final class Buffers {
    byte[] plain = Bytes.EMPTY;
    byte[] framed = Bytes.EMPTY;
  }

  private record Block(Buffers buffers, FutureTask<Integer> framedLength, OutputStream out) {}

  private final Deque<Block> waiting = new ArrayDeque<>();
  private final Deque<Buffers> free = new ArrayDeque<>();

  void add(byte[] bytes, int offset, int length, OutputStream out) throws IOException {
    if (waiting.size() == MAX_BLOCKS) {
      writeOldest();
    }
    Buffers buffers = free.isEmpty() ? new Buffers() : free.pop();
    buffers.plain = Bytes.ensure(buffers.plain, length);
    buffers.framed = Bytes.ensure(buffers.framed, 4L + LZ4.maxCompressedLength(length));
    System.arraycopy(bytes, offset, buffers.plain, 0, length);
    FutureTask<Integer> work = new FutureTask<>(() -> frame(buffers.plain, length, buffers.framed));
    waiting.add(new Block(buffers, work, out));
    if (length >= MIN_BACKGROUND_SIZE) {
      ForkJoinPool.commonPool().execute(work);
    }
  }

  /** Writes every block that was added. */
  void flush() throws IOException {
    while (!waiting.isEmpty()) {
      writeOldest();
    }
  }

  private void writeOldest() throws IOException {
    Block oldest = waiting.element();
    for (Block block : waiting) {
      if (!oldest.framedLength().isDone()) {
        // Does nothing if another thread has the block.
        block.framedLength().run();
      }
    }
    try {
      oldest.out().write(oldest.buffers().framed, 0, oldest.framedLength().get());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("cancelled");
    } catch (ExecutionException e) {
      throw new IllegalStateException("Cannot compress a block", e.getCause());
    }
    free.push(waiting.remove().buffers());
  }

  private static int frame(byte[] plain, int length, byte[] framed) {
    int size = LZ4.compress(plain, 0, length, framed, 4, framed.length - 4);
    if (size < length) {
      Bytes.putInt(framed, 0, size);
      return 4 + size;
    }
    Bytes.putInt(framed, 0, length | Lz4Input.STORED_BLOCK);
    System.arraycopy(plain, 0, framed, 4, length);
    return 4 + length;
  }
}
