package io.maxcompute.connector.common.config;

import io.maxcompute.connector.common.PublicApi;
import org.jspecify.annotations.Nullable;

/** An access key, with its token if it is a temporary one. */
@PublicApi
public record Credentials(
    String accessKeyId, String accessKeySecret, @Nullable String securityToken) {
  @Override
  public String toString() {
    return "Credentials[" + accessKeyId + "]";
  }
}
