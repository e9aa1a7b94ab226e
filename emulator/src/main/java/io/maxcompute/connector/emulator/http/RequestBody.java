package io.maxcompute.connector.emulator.http;

import io.netty.channel.Channel;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands a body from the event loop to its handler, and stops reading when that falls behind. */
public final class RequestBody {
  private static final int MAX_QUEUED_BYTES = 1 << 20;

  private final Channel channel;
  private final Duration idleLimit;
  private final Deque<byte[]> chunks = new ArrayDeque<>();
  private int queuedBytes;
  private boolean complete;
  private boolean broken;
  private boolean discarding;

  RequestBody(Channel channel, Duration idleLimit) {
    this.channel = channel;
    this.idleLimit = idleLimit;
  }

  /** The next bytes, or null at the end. Fails if the client leaves or idles before the end. */
  public synchronized byte @Nullable [] next() throws IOException {
    long deadline = System.nanoTime() + idleLimit.toNanos();
    while (chunks.isEmpty()) {
      if (complete) {
        return null;
      }
      long left = deadline - System.nanoTime();
      if (broken || left <= 0) {
        throw new EOFException("The request's body broke off");
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("The emulator is closing");
      }
    }
    byte[] chunk = chunks.remove();
    queuedBytes -= chunk.length;
    if (queuedBytes < MAX_QUEUED_BYTES / 2) {
      channel.config().setAutoRead(true);
    }
    return chunk;
  }

  /** The whole body, which may have at most {@code limit} bytes. */
  public byte[] readAll(int limit) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (byte[] chunk = next(); chunk != null; chunk = next()) {
      all.writeBytes(chunk);
      if (all.size() > limit) {
        throw new ServiceError(413, "EntityTooLarge", "The body exceeds " + limit + " bytes");
      }
    }
    return all.toByteArray();
  }

  synchronized void offer(byte[] chunk, boolean last) {
    if (!discarding && chunk.length > 0) {
      chunks.add(chunk);
      queuedBytes += chunk.length;
    }
    complete = last;
    channel.config().setAutoRead(last || queuedBytes < MAX_QUEUED_BYTES);
    notifyAll();
  }

  synchronized void breakOff() {
    broken = true;
    notifyAll();
  }

  /** Lets a client that was refused finish sending, so that it gets to read the refusal. */
  synchronized void discard() {
    discarding = true;
    chunks.clear();
    queuedBytes = 0;
    channel.config().setAutoRead(true);
  }
}
