package io.maxcompute.connector.common.http;

import com.aliyun.odps.account.StsRequestSigner;
import com.aliyun.odps.commons.transport.Request;
import io.maxcompute.connector.common.config.Credentials;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Has the vendor's SDK sign a call. */
final class Signer {
  private static final String USER_AGENT = "maxcompute-connector";
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private Signer() {}

  /** The call's headers with the date and the signature. */
  static Map<String, String> sign(
      Call call, Map<String, String> params, Credentials credentials, @Nullable String region) {
    Request request = new Request(null);
    request.setMethod(Request.Method.valueOf(call.method));
    request.setParameters(params);
    request.setHeaders(new HashMap<>(call.headers));
    request.setHeader("User-Agent", USER_AGENT);
    request.setHeader("x-odps-user-agent", USER_AGENT);
    request.setHeader("Date", HTTP_DATE.format(Instant.now()));
    new StsRequestSigner(
            credentials.accessKeyId(),
            credentials.accessKeySecret(),
            credentials.securityToken(),
            region)
        .sign(call.path, request);
    return request.getHeaders();
  }
}
