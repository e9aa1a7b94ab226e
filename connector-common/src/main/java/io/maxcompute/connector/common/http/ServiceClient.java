package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Routes, paces and retries calls. Thread-safe, and holds nothing that needs closing. */
public final class ServiceClient {

  private final Settings settings;
  private final Cancellation cancellation;
  private final RequestSender sender;
  private final URI apiEndpoint;
  private final TransferStats stats;

  /** {@code cancelled} ends waits as an interrupt does, for engines that cancel without one. */
  public ServiceClient(Settings settings, BooleanSupplier cancelled) {
    this(settings, new Cancellation(cancelled), new TransferStats());
  }

  private ServiceClient(Settings settings, Cancellation cancellation, TransferStats stats) {
    this.stats = stats;
    this.settings = settings;
    this.cancellation = cancellation;
    apiEndpoint = settings.get(Options.ENDPOINT);
    sender = new RequestSender(settings, cancellation, stats);
  }

  /** A client with the same totals, whose work also ends once {@code alsoCancelled} is true. */
  public ServiceClient until(BooleanSupplier alsoCancelled) {
    return new ServiceClient(settings, cancellation.or(alsoCancelled), stats);
  }

  public Settings settings() {
    return settings;
  }

  public TransferStats stats() {
    return stats;
  }

  public void checkCancelled(String action) {
    cancellation.check(action);
  }

  /** A fresh retry budget of {@code retry.timeout}. */
  public Backoff backoff() {
    return backoff(settings.get(Options.RETRY_TIMEOUT));
  }

  public Backoff backoff(Duration budget) {
    return new Backoff(cancellation, stats, budget);
  }

  /** Sends a call that is safe to repeat, until it succeeds or its failure is final. */
  public <T> T send(Call call, Reply.Parser<T> parser) {
    Backoff backoff = backoff();
    while (true) {
      try {
        return parse(call, open(call), parser);
      } catch (ServiceException e) {
        backoff.pause(e);
      }
    }
  }

  /**
   * Sends a call exactly once. The caller decides what a failure means. It takes a new connection,
   * because the server may be closing an idle one, and that would leave the call in doubt.
   */
  public <T> T sendOnce(Call call, Reply.Parser<T> parser) {
    return parse(call, open(call, Connection::new), parser);
  }

  private <T> T parse(Call call, Reply opened, Reply.Parser<T> parser) {
    try (Reply reply = opened) {
      try {
        return parser.parse(reply);
      } catch (IOException e) {
        checkCancelled(call.action);
        throw reply.failure(Failure.TRANSIENT, "the reply was cut off: " + e, e);
      } catch (MaxComputeException e) {
        throw e;
      } catch (RuntimeException e) {
        throw reply.failure(
            Failure.GARBLED, "the reply is not what MaxCompute sends: " + e.getMessage(), e);
      }
    }
  }

  /** Tries a repeatable call once and returns its successful reply, which the caller closes. */
  public Reply open(Call call) {
    return open(call, ConnectionPool::borrow);
  }

  private Reply open(Call call, Function<URI, Connection> connections) {
    RateLimit limit = call.limit;
    if (limit == null) {
      return exchange(call, connections);
    }
    RateGate gate = RateGate.of(apiEndpoint, limit, call.limitSubject);
    try {
      long waited =
          gate.awaitTurn(
              call, settings.get(Options.RETRY_TIMEOUT), () -> checkCancelled(call.action));
      stats.addThrottled(TimeUnit.NANOSECONDS.toMillis(waited));
    } catch (MaxComputeException e) {
      throw new CancelledInQueueException(e);
    }
    long sentAt = System.nanoTime();
    try {
      Reply reply = exchange(call, connections);
      gate.succeeded(sentAt);
      return reply;
    } catch (ServiceException e) {
      if (e.kind() == Failure.THROTTLED) {
        gate.refused(e);
        e.gate = gate;
      }
      throw e;
    }
  }

  private Reply exchange(Call call, Function<URI, Connection> connections) {
    checkCancelled(call.action);
    String project = call.tunnelProject;
    if (project == null) {
      return sender.send(call, apiEndpoint, null, connections);
    }
    String quota = settings.find(call.quota).orElse(null);
    return sender.send(call, tunnelEndpoint(project, quota), quota, connections);
  }

  private URI tunnelEndpoint(String project, @Nullable String quota) {
    String key = apiEndpoint + " " + project + " " + Objects.requireNonNullElse(quota, "");
    return settings
        .find(Options.TUNNEL_ENDPOINT)
        .orElseGet(() -> settings.routes().get(key, () -> route(project, quota)));
  }

  private URI route(String project, @Nullable String quota) {
    Call call =
        Call.api(
                "find the Tunnel endpoint of project " + project,
                "GET",
                "projects",
                project,
                "tunnel")
            .flag("service")
            .paramIfPresent("quotaName", quota);
    try {
      return parse(call, open(call), reply -> advertised(reply.text().strip()));
    } catch (ServiceException e) {
      // The call that needs the endpoint has not been sent, so it is safe to retry.
      throw e.unsent();
    }
  }

  private URI advertised(String hostAndPort) {
    URI endpoint = URI.create(apiEndpoint.getScheme() + "://" + hostAndPort);
    if (endpoint.getHost() == null) {
      throw new IllegalArgumentException("expected a host and port");
    }
    return endpoint;
  }
}
