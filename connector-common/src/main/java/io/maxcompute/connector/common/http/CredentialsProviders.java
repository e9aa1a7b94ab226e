package io.maxcompute.connector.common.http;

import com.aliyun.credentials.provider.AlibabaCloudCredentialsProvider;
import com.aliyun.credentials.provider.CLIProfileCredentialsProvider;
import com.aliyun.credentials.provider.DefaultCredentialsProvider;
import com.aliyun.credentials.provider.EcsRamRoleCredentialProvider;
import com.aliyun.credentials.provider.OIDCRoleArnCredentialProvider;
import com.aliyun.credentials.provider.URLCredentialProvider;
import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.config.Spelling;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Picks the source of credentials. Nothing probes the network unless the user names a provider. */
final class CredentialsProviders {
  private static final Map<String, Supplier<AlibabaCloudCredentialsProvider>> NAMED =
      Map.of(
          "chain", () -> DefaultCredentialsProvider.builder().build(),
          "ecs-ram-role", () -> EcsRamRoleCredentialProvider.builder().build(),
          "oidc", () -> OIDCRoleArnCredentialProvider.builder().build(),
          "profile", () -> CLIProfileCredentialsProvider.builder().build(),
          "uri", () -> URLCredentialProvider.builder().build());

  // Providers cache their tokens, so the tasks of one JVM share them.
  private static final Map<String, CredentialsSource> BY_NAME = new ConcurrentHashMap<>();
  private static final ClassValue<CredentialsSource> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected CredentialsSource computeValue(Class<?> type) {
          try {
            return new CredentialsSource(
                type.asSubclass(CredentialsProvider.class).getConstructor().newInstance());
          } catch (ReflectiveOperationException | ClassCastException e) {
            throw unusable(
                type.getName(),
                "it must implement %s and have a public constructor without arguments (%s)"
                    .formatted(CredentialsProvider.class.getName(), e));
          }
        }
      };

  private CredentialsProviders() {}

  static CredentialsSource of(Settings settings) {
    if (settings.isSet(Options.CREDENTIALS_PROVIDER)) {
      return named(settings.get(Options.CREDENTIALS_PROVIDER));
    }
    Credentials fixed =
        new Credentials(
            settings.get(Options.ACCESS_KEY_ID),
            settings.get(Options.ACCESS_KEY_SECRET),
            settings.find(Options.SECURITY_TOKEN).orElse(null));
    return new CredentialsSource(() -> fixed);
  }

  private static CredentialsSource named(String name) {
    Supplier<AlibabaCloudCredentialsProvider> vendor = NAMED.get(name.toLowerCase(Locale.ROOT));
    if (vendor != null) {
      return BY_NAME.computeIfAbsent(name, unused -> adapt(name, vendor));
    }
    try {
      return BY_CLASS.get(
          Class.forName(name, true, Thread.currentThread().getContextClassLoader()));
    } catch (ClassNotFoundException e) {
      throw unusable(
          name,
          "it is neither a class on the class path nor one of %s.%s"
              .formatted(new TreeSet<>(NAMED.keySet()), Spelling.hint(name, NAMED.keySet())));
    }
  }

  private static CredentialsSource adapt(
      String name, Supplier<AlibabaCloudCredentialsProvider> factory) {
    try {
      return new CredentialsSource(new VendorCredentials(factory));
    } catch (RuntimeException e) {
      throw unusable(name, VendorLogs.describe(e));
    }
  }

  private static OptionException unusable(String name, String reason) {
    return new OptionException(
        "Cannot use '" + name + "' for option 'credentials.provider': " + reason);
  }
}
