package io.maxcompute.connector.common.http;

import com.aliyun.credentials.models.CredentialModel;
import com.aliyun.credentials.provider.AlibabaCloudCredentialsProvider;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One of the providers of Alibaba Cloud's credentials library. They have no way to drop a cached
 * key, so one whose key is refused is replaced.
 */
final class VendorCredentials implements CredentialsProvider {
  private final Supplier<AlibabaCloudCredentialsProvider> factory;
  private volatile AlibabaCloudCredentialsProvider provider;
  private volatile @Nullable Credentials issued;

  VendorCredentials(Supplier<AlibabaCloudCredentialsProvider> factory) {
    VendorLogs.silence();
    this.factory = factory;
    provider = factory.get();
  }

  @Override
  @SuppressWarnings("UnusedException") // The library's exceptions quote replies that hold keys.
  public Credentials get() {
    CredentialModel model;
    try {
      model = VendorLogs.unlogged(provider::getCredentials);
    } catch (RuntimeException e) {
      throw new MaxComputeException(VendorLogs.describe(e));
    }
    Credentials key =
        new Credentials(
            model.getAccessKeyId(), model.getAccessKeySecret(), model.getSecurityToken());
    issued = key;
    return key;
  }

  @Override
  public synchronized void refresh(Credentials refused) {
    // Many tasks are refused at once, and the first one's replacement serves them all.
    if (refused.equals(issued)) {
      AlibabaCloudCredentialsProvider old = provider;
      provider = factory.get();
      issued = null;
      close(old);
    }
  }

  /** The chain and the profile do not close the providers inside them, which may own a thread. */
  private static void close(@Nullable Object part) {
    if (part instanceof Collection<?> parts) {
      parts.forEach(VendorCredentials::close);
    } else if (part instanceof AlibabaCloudCredentialsProvider provider) {
      try {
        for (Field field : provider.getClass().getDeclaredFields()) {
          field.setAccessible(true);
          close(field.get(provider));
        }
        provider.close();
      } catch (Exception e) {
        throw new IllegalStateException("Cannot close " + provider.getClass().getName(), e);
      }
    }
  }
}
