package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a provider for keys, and uses the last key while the provider is down. Providers renew a key
 * well before it expires, so that key stays in use until the service refuses it.
 */
final class CredentialsSource {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialsSource.class);

  /** A provider that is down may take seconds to fail, so it is not asked for every request. */
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

  private final CredentialsProvider provider;
  private volatile @Nullable Credentials last;
  private volatile boolean lastWasRefused;
  private volatile long askAgainAt = System.nanoTime();

  CredentialsSource(CredentialsProvider provider) {
    this.provider = provider;
  }

  Credentials get() {
    Credentials fallback = lastWasRefused ? null : last;
    if (fallback != null && System.nanoTime() - askAgainAt < 0) {
      return fallback;
    }
    try {
      Credentials key = provider.get();
      Objects.requireNonNull(key, "it returned null");
      Objects.requireNonNull(key.accessKeyId(), "it gave no access key id");
      Objects.requireNonNull(key.accessKeySecret(), "it gave no secret");
      last = key;
      lastWasRefused = false;
      askAgainAt = System.nanoTime();
      return key;
    } catch (RuntimeException e) {
      String problem = describe(e);
      fallback = lastWasRefused ? null : last;
      if (fallback == null) {
        // The cause is left out once there is a key, because its message may quote the secret.
        throw new MaxComputeException(problem, last == null ? e : null);
      }
      askAgainAt = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
      LOG.warn("'credentials.provider' failed, so its last key stays in use: {}", problem);
      return fallback;
    }
  }

  /** Tells the provider that the service has refused this key. */
  void refused(Credentials key) {
    if (key.equals(last)) {
      lastWasRefused = true;
    }
    try {
      provider.refresh(key);
    } catch (RuntimeException e) {
      LOG.warn("'credentials.provider' could not drop a refused key: {}", describe(e));
    }
  }

  /** Whether the provider has ever given a key, which shows that it is set up correctly. */
  boolean hasWorked() {
    return last != null;
  }

  private String describe(RuntimeException failure) {
    String text =
        failure instanceof MaxComputeException
            ? String.valueOf(failure.getMessage())
            : failure.toString();
    Credentials known = last;
    return known == null ? text : ErrorBody.withoutSecrets(text, known);
  }
}
