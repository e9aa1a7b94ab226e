package io.maxcompute.connector.common.config;

import io.maxcompute.connector.common.PublicApi;

/**
 * Supplies credentials that change while a job runs. Name the class in {@code
 * credentials.provider}; it needs a public constructor without arguments, and is made once in each
 * JVM.
 */
@PublicApi
public interface CredentialsProvider {
  /** Called before every request, from any thread, so it should cache. */
  Credentials get();

  /** Called when the service refuses {@code refused}, before one more try. Drop any cache here. */
  default void refresh(Credentials refused) {}
}
