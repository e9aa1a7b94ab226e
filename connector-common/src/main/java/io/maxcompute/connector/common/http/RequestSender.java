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
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Signs a call and sends it once. It decides which kind of {@link Failure} a fault is. */
final class RequestSender {
  private final Settings settings;
  private final Cancellation cancellation;
  private final TransferStats stats;
  private final URI apiEndpoint;
  private final Duration timeout;
  private final CredentialsSource credentials;

  RequestSender(Settings settings, Cancellation cancellation, TransferStats stats) {
    this.settings = settings;
    this.cancellation = cancellation;
    this.stats = stats;
    apiEndpoint = settings.get(Options.ENDPOINT);
    timeout = settings.get(Options.TIMEOUT);
    credentials = CredentialsProviders.of(settings);
  }

  /** Returns a successful reply, which the caller closes. */
  Reply send(
      Call call, URI endpoint, @Nullable String quota, Function<URI, Connection> connections) {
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
            connections.apply(endpoint),
            url(endpoint, call, params),
            timeout,
            cancellation.requested(),
            stats);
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
      cancellation.check(call.action);
      Failure kind = ReachedEndpoints.fromHere(endpoint) ? Failure.TRANSIENT : Failure.GARBLED;
      throw new ServiceException(call, endpoint, null, "", e.toString(), kind, e);
    } finally {
      if (!handedOver) {
        exchange.close();
      }
    }
  }

  private void connect(Exchange exchange, Call call, URI endpoint) {
    try {
      exchange.connect();
    } catch (IOException e) {
      cancellation.check(call.action);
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
      cancellation.check(call.action);
      // Without the error code we cannot tell what kind of failure this is, so the call is retried.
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
