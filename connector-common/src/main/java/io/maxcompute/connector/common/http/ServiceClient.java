package io.maxcompute.connector.common.http;

import com.aliyun.odps.rest.ResourceBuilder;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.ReachedEndpoints;
import io.maxcompute.connector.common.config.Settings;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Routes, signs and sends calls. Thread-safe, and holds nothing that needs closing. */
public final class ServiceClient {
  private static final long CANCEL_CHECK_MILLIS = 100;

  private final Settings settings;
  private final BooleanSupplier cancelled;
  private final URI apiEndpoint;
  private final Duration timeout;
  private final CredentialsSource credentials;
  private final TransferStats stats;

  /** {@code cancelled} ends waits as an interrupt does, for engines that cancel without one. */
  public ServiceClient(Settings settings, BooleanSupplier cancelled) {
    this(settings, cancelled, new TransferStats());
  }

  private ServiceClient(Settings settings, BooleanSupplier cancelled, TransferStats stats) {
    this.stats = stats;
    this.settings = settings;
    this.cancelled = cancelled;
    apiEndpoint = settings.get(Options.ENDPOINT);
    timeout = settings.get(Options.TIMEOUT);
    credentials = CredentialsProviders.of(settings);
  }

  /** A client with the same totals, whose work also ends once {@code alsoCancelled} is true. */
  public ServiceClient until(BooleanSupplier alsoCancelled) {
    return new ServiceClient(
        settings, () -> cancelled.getAsBoolean() || alsoCancelled.getAsBoolean(), stats);
  }

  public Settings settings() {
    return settings;
  }

  public TransferStats stats() {
    return stats;
  }

  /** A fresh retry budget of {@code retry.timeout}. */
  public Backoff backoff() {
    return backoff(settings.get(Options.RETRY_TIMEOUT));
  }

  public Backoff backoff(Duration budget) {
    return new Backoff(this, budget);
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
    String quota = project == null ? null : settings.find(call.quota).orElse(null);
    URI endpoint = project == null ? apiEndpoint : tunnelEndpoint(project, quota);
    Map<String, String> params = new LinkedHashMap<>(call.params);
    settings.find(Options.PROJECT).ifPresent(current -> params.put("curr_project", current));
    if (quota != null) {
      params.put("quotaName", quota);
    }
    Credentials key = currentCredentials(call, endpoint);
    String region =
        SignatureVersions.takesV4(endpoint, key)
            ? settings.find(Options.REGION).orElse(null)
            : null;
    Map<String, String> headers = Signer.sign(call, params, key, region);
    Exchange exchange =
        new Exchange(
            connections.apply(endpoint), url(endpoint, call, params), timeout, cancelled, stats);
    boolean handedOver = false;
    try {
      connect(exchange, call, endpoint);
      Reply reply = new Reply(call, endpoint, exchange, exchange.send(call, headers));
      ReachedEndpoints.add(endpoint);
      if (reply.status() / 100 != 2) {
        throw refusal(call, endpoint, reply, key, region != null);
      }
      handedOver = true;
      return reply;
    } catch (IOException e) {
      checkCancelled(call.action);
      Failure kind = ReachedEndpoints.fromHere(endpoint) ? Failure.TRANSIENT : Failure.GARBLED;
      throw new ServiceException(call, endpoint, null, "", e.toString(), kind, e);
    } finally {
      if (!handedOver) {
        exchange.close();
      }
    }
  }

  public void checkCancelled(String action) {
    if (Thread.currentThread().isInterrupted()) {
      throw MaxComputeException.interrupted(action);
    }
    if (cancelled.getAsBoolean()) {
      throw new MaxComputeException("Cannot " + action + ": the work was cancelled");
    }
  }

  void sleep(long millis, String action) {
    try {
      for (long left = millis; left > 0; left -= CANCEL_CHECK_MILLIS) {
        checkCancelled(action);
        Thread.sleep(Math.min(left, CANCEL_CHECK_MILLIS));
      }
    } catch (InterruptedException e) {
      throw MaxComputeException.interrupted(action);
    }
  }

  private void connect(Exchange exchange, Call call, URI endpoint) {
    try {
      exchange.connect();
    } catch (IOException e) {
      checkCancelled(call.action);
      Failure kind = connectionFailure(endpoint, e);
      throw new ServiceException(call, endpoint, null, "", "no connection: " + e, kind, e).unsent();
    }
  }

  private Failure connectionFailure(URI endpoint, IOException e) {
    if (e instanceof SSLException && e.getCause() instanceof CertificateException) {
      return Failure.PERMANENT;
    }
    if (ReachedEndpoints.fromHere(endpoint)) {
      return Failure.TRANSIENT;
    }
    // A driver may plan with the API alone, and leave the first Tunnel call to its workers.
    boolean known =
        ReachedEndpoints.fromElsewhere(endpoint)
            || (e instanceof UnknownHostException && ReachedEndpoints.fromElsewhere(apiEndpoint));
    return known ? Failure.UNREACHABLE_FROM_WORKER : Failure.UNREACHABLE;
  }

  private Credentials currentCredentials(Call call, URI endpoint) {
    try {
      return credentials.get();
    } catch (MaxComputeException e) {
      Failure kind = Failure.TRANSIENT;
      if (!credentials.hasWorked()) {
        kind =
            ReachedEndpoints.fromElsewhere(apiEndpoint)
                ? Failure.UNREACHABLE_FROM_WORKER
                : Failure.UNREACHABLE;
      }
      String problem = "'credentials.provider' gave no credentials: " + e.getMessage();
      throw new ServiceException(call, endpoint, null, "NoCredentials", problem, kind, e.getCause())
          .unsent();
    }
  }

  private ServiceException refusal(
      Call call, URI endpoint, Reply reply, Credentials key, boolean signedV4) {
    ErrorBody error;
    try {
      error = ErrorBody.read(reply, key);
    } catch (IOException e) {
      checkCancelled(call.action);
      // Without the error code we cannot tell what kind of failure this is, so we ask again.
      Failure kind = Failure.of(reply.status(), "");
      return reply.failure(
          kind == Failure.PERMANENT ? Failure.GARBLED : kind,
          "the error reply was cut off: " + e,
          e);
    }
    Failure kind = Failure.of(reply.status(), error.code());
    if (reply.status() == 409 && call.conflictMeansBusy && kind == Failure.PERMANENT) {
      kind = Failure.BUSY;
    }
    if (signedV4 && SignatureVersions.refusesV4(reply.status(), error)) {
      SignatureVersions.fallBack(endpoint, key);
      kind = Failure.SIGNATURE_VERSION;
    } else if (error.refusesKey(reply.status())) {
      if (!signedV4) {
        SignatureVersions.forget(endpoint, key);
      }
      if (settings.isSet(Options.CREDENTIALS_PROVIDER)) {
        credentials.refused(key);
        kind = Failure.STALE_CREDENTIALS;
      }
    }
    return new ServiceException(call, endpoint, reply, error.code(), error.message(), kind, null);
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

  private static URI url(URI endpoint, Call call, Map<String, String> params) {
    String query =
        params.entrySet().stream()
            .map(
                p ->
                    p.getKey()
                        + (p.getValue().isEmpty()
                            ? ""
                            : "=" + ResourceBuilder.encode(p.getValue())))
            .collect(Collectors.joining("&"));
    return URI.create(endpoint + call.path + (query.isEmpty() ? "" : "?" + query));
  }
}
