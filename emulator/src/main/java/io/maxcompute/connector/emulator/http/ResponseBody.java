package io.maxcompute.connector.emulator.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sends a body in large chunks, and blocks while the client is not reading. */
final class ResponseBody extends OutputStream {
  private static final int CHUNK_BYTES = 128 << 10;

  private final Channel channel;
  private final Duration idleLimit;
  private final Pacer pacer;
  private @Nullable ByteBuf chunk;

  ResponseBody(Channel channel, Duration idleLimit, Pacer pacer) {
    this.channel = channel;
    this.idleLimit = idleLimit;
    this.pacer = pacer;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    while (length > 0) {
      if (chunk != null && !chunk.isWritable()) {
        flush();
      }
      if (chunk == null) {
        chunk = channel.alloc().ioBuffer(CHUNK_BYTES, CHUNK_BYTES);
      }
      int count = Math.min(length, chunk.writableBytes());
      chunk.writeBytes(bytes, offset, count);
      offset += count;
      length -= count;
    }
  }

  @Override
  public void flush() throws IOException {
    if (chunk == null) {
      channel.flush();
      return;
    }
    pacer.pace(chunk.readableBytes());
    ChannelFuture sent = channel.writeAndFlush(new DefaultHttpContent(chunk));
    chunk = null;
    if (!channel.isWritable()
        && !(sent.awaitUninterruptibly(idleLimit.toMillis()) && sent.isSuccess())) {
      channel.close();
      throw new IOException("The client left or stopped reading");
    }
  }

  /**
   * Sends the last bytes together with the end of the message. Once a client has them it may send
   * its next request, whose response must not overtake that end.
   */
  ChannelFuture finish() throws IOException {
    ByteBuf last = chunk == null ? Unpooled.EMPTY_BUFFER : chunk;
    pacer.pace(last.readableBytes());
    chunk = null;
    return channel.writeAndFlush(new DefaultLastHttpContent(last));
  }

  void release() {
    if (chunk != null) {
      chunk.release();
      chunk = null;
    }
  }
}
