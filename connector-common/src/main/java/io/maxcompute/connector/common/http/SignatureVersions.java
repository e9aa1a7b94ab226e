package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.config.Credentials;
import java.net.URI;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Remembers where a key's V4 signature was refused, as it is by some servers and for old keys. */
final class SignatureVersions {
  private record Use(URI endpoint, String accessKeyId) {}

  private static final Set<Use> V2_ONLY = ConcurrentHashMap.newKeySet();

  private SignatureVersions() {}

  static boolean takesV4(URI endpoint, Credentials key) {
    return !V2_ONLY.contains(new Use(endpoint, key.accessKeyId()));
  }

  static void fallBack(URI endpoint, Credentials key) {
    V2_ONLY.add(new Use(endpoint, key.accessKeyId()));
  }

  /** Undoes a fallback that has not helped, since the fault then lay elsewhere. */
  static void forget(URI endpoint, Credentials key) {
    V2_ONLY.remove(new Use(endpoint, key.accessKeyId()));
  }

  /** Whether this is one of the answers after which the vendor's Python client signs with V2. */
  static boolean refusesV4(int status, ErrorBody error) {
    String text = error.message().toLowerCase(Locale.ROOT);
    return text.contains("need ak v3 support")
        || text.contains("accesskey acl denied")
        || (error.code().equals("InvalidParameter") && text.contains("odps-0410051"))
        || ((status == 401 || error.code().equals("Unauthorized"))
            && text.contains("invalid or missing"));
  }
}
