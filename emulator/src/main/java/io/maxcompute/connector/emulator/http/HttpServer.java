package io.maxcompute.connector.emulator.http;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerExpectContinueHandler;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Accepts connections, and gives each request a thread, so that handlers and faults can block. */
public final class HttpServer implements AutoCloseable {
  private static final int BUFFER_BYTES = 256 << 10;

  /** One arena and no cache per thread, to stay small inside somebody else's JVM. */
  private static final ByteBufAllocator ALLOCATOR =
      new PooledByteBufAllocator(true, 1, 1, 8192, 9, 0, 0, false);

  private final EventLoopGroup loop =
      new NioEventLoopGroup(1, new DefaultThreadFactory("emulator-io", true));
  private final ExecutorService workers =
      Executors.newCachedThreadPool(new DefaultThreadFactory("emulator-request", true));
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicLong accepted = new AtomicLong();
  private final AtomicInteger requests = new AtomicInteger();
  private final Consumer<Exchange> handler;
  private final Supplier<Duration> idleLimit;
  private final int port;

  /**
   * Starts listening.
   *
   * @param idleLimit the longest silence within a request's body
   */
  public HttpServer(
      String host, int port, Consumer<Exchange> handler, Supplier<Duration> idleLimit) {
    this.handler = handler;
    this.idleLimit = idleLimit;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.ALLOCATOR, ALLOCATOR)
            .childOption(
                ChannelOption.RCVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(1024, 8192, BUFFER_BYTES))
            .childOption(
                ChannelOption.WRITE_BUFFER_WATER_MARK,
                new WriteBufferWaterMark(BUFFER_BYTES, 4 * BUFFER_BYTES))
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(new HttpServerCodec(BUFFER_BYTES, BUFFER_BYTES, BUFFER_BYTES))
                        .addLast(new HttpServerExpectContinueHandler())
                        .addLast(new Connection());
                  }
                })
            .bind(host, port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      loop.shutdownGracefully(0, 0, TimeUnit.SECONDS);
      throw new IllegalStateException(
          "Cannot listen on " + host + ":" + port + ": " + bound.cause(), bound.cause());
    }
    this.port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  public int port() {
    return port;
  }

  public int openConnections() {
    return connections.get();
  }

  public long acceptedConnections() {
    return accepted.get();
  }

  public int activeRequests() {
    return requests.get();
  }

  @Override
  public void close() {
    // The workers stop first, because they need the event loop to close their connections.
    workers.shutdownNow();
    try {
      workers.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  private final class Connection extends SimpleChannelInboundHandler<HttpObject> {
    private @Nullable RequestBody body;

    @Override
    public void channelActive(ChannelHandlerContext context) {
      connections.incrementAndGet();
      accepted.incrementAndGet();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      connections.decrementAndGet();
      if (body != null) {
        body.breakOff();
      }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
      if (message.decoderResult().isFailure()) {
        context.close();
      } else if (message instanceof HttpRequest request) {
        body = new RequestBody(context.channel(), idleLimit.get());
        Exchange exchange = new Exchange(context.channel(), request, body);
        requests.incrementAndGet();
        workers.execute(() -> serve(exchange));
      } else if (message instanceof HttpContent content && body != null) {
        body.offer(ByteBufUtil.getBytes(content.content()), content instanceof LastHttpContent);
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }

    private void serve(Exchange exchange) {
      try {
        handler.accept(exchange);
      } finally {
        requests.decrementAndGet();
      }
    }
  }
}
