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
 * A provider, with its last key to bridge its outages. Providers renew a key well before it
 * expires, so that key is used for as long as the service takes it.
 */
final class CredentialsSource {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialsSource.class);

  /** A provider that is down may take seconds to say so, which not every request should pay. */
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(30);

  private final CredentialsProvider provider;
  private volatile @Nullable Credentials last;
  private volatile boolean lastWasRefused;
  private volatile long askAgainAt = System.nanoTime();

  CredentialsSource(CredentialsProvider provider) {
    this.provider = provider;
  }

  Credentials get() {
    Credentials spare = lastWasRefused ? null : last;
    if (spare != null && System.nanoTime() - askAgainAt < 0) {
      return spare;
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
      spare = lastWasRefused ? null : last;
      if (spare == null) {
        // A cause would bring back any secret that was taken out of its text.
        throw new MaxComputeException(problem, last == null ? e : null);
      }
      askAgainAt = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
      LOG.warn("'credentials.provider' failed, so its last key stays in use: {}", problem);
      return spare;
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
