package io.maxcompute.connector.emulator.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.http.Exchange;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Behaviour;
import io.maxcompute.connector.emulator.store.Catalog;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Checks version 2 and version 4 signatures, security tokens and the request's date. */
final class Signatures {
  private static final Duration MAX_SKEW = Duration.ofMinutes(15);
  private static final Pattern AUTHORIZATION =
      Pattern.compile("ODPS ([^/:]+)(?:/(\\d{8}/[^/]+/odps/aliyun_v4_request))?:(\\S+)");

  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Signatures() {}

  /** Returns the access key id. */
  static String verify(Catalog catalog, Exchange exchange, Route route) {
    Map<String, String> headers = exchange.headers();
    Matcher authorization = AUTHORIZATION.matcher(headers.getOrDefault("authorization", ""));
    if (!authorization.matches()) {
      throw unauthorized("ODPS-0410031:Authentication request is missing or malformed");
    }
    if (authorization.group(2) != null) {
      checkV4(catalog.behaviour.v4Signatures());
    }
    String keyId = authorization.group(1);
    String secret = catalog.accounts.secret(keyId, headers.get("authorization-sts-token"));
    byte[] key = secret.getBytes(UTF_8);
    if (authorization.group(2) != null) {
      key = ("aliyun_v4" + secret).getBytes(UTF_8);
      for (String scope : authorization.group(2).split("/", -1)) {
        key = hmac("HmacSHA256", key, scope);
      }
    }
    byte[] expected = hmac("HmacSHA1", key, stringToSign(exchange, route));
    if (!Base64.getEncoder().encodeToString(expected).equals(authorization.group(3))) {
      throw new ServiceError(
          route.isApi() ? 403 : 401,
          route.isApi() ? "SignatureNotMatch" : "Unauthorized",
          "ODPS-0410042:Invalid signature value - User signature does not match");
    }
    checkDate(headers.getOrDefault("date", ""), catalog.behaviour.clockSkew(), route.isApi());
    return keyId;
  }

  /** Checks a body against the digest that the signature covers, if the request has one. */
  static void verifyDigest(Exchange exchange, List<byte[]> body) {
    String declared = exchange.headers().getOrDefault("content-md5", "");
    if (declared.isEmpty()) {
      return;
    }
    try {
      MessageDigest md5 = MessageDigest.getInstance("MD5");
      body.forEach(md5::update);
      if (!HexFormat.of().formatHex(md5.digest()).equalsIgnoreCase(declared)) {
        throw new ServiceError(400, "CorruptedDataStream", "The body does not match Content-MD5");
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String stringToSign(Exchange exchange, Route route) {
    StringJoiner lines = new StringJoiner("\n").add(exchange.method());
    for (String name : List.of("content-md5", "content-type", "date")) {
      lines.add(exchange.headers().getOrDefault(name, ""));
    }
    exchange.headers().entrySet().stream()
        .filter(header -> header.getKey().startsWith("x-odps-"))
        .forEach(header -> lines.add(header.getKey() + ":" + header.getValue()));
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    exchange
        .params()
        .forEach((name, value) -> query.add(value.isEmpty() ? name : name + "=" + value));
    return lines.add(route.resource() + query).toString();
  }

  private static void checkV4(Behaviour.V4 answer) {
    String internal = "ODPS-0010000:System internal error - cannot get the access key: ";
    switch (answer) {
      case ACCEPTED -> {}
      case INVALID_CREDENTIALS ->
          throw new ServiceError(400, "InvalidParameter", "ODPS-0410051:Invalid credentials");
      case KEY_TOO_OLD ->
          throw new ServiceError(
              500, "InternalServerError", internal + "AliyunV4 request need ak v3 support");
      case ACL_DENIED ->
          throw new ServiceError(500, "InternalServerError", internal + "AccessKey ACL denied");
      case UNKNOWN_HEADER ->
          throw unauthorized("The request authorization header is invalid or missing.");
    }
  }

  private static void checkDate(String date, Duration skew, boolean isApi) {
    Instant sent;
    try {
      sent = ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant();
    } catch (DateTimeParseException e) {
      throw unauthorized("The Date header is missing or malformed");
    }
    Instant now = Instant.now().plus(skew);
    if (Duration.between(sent, now).abs().compareTo(MAX_SKEW) > 0) {
      // PyODPS reads the last three values.
      String message =
          "ODPS-0410031:Authentication request expired - the clocks differ by more than 15 minutes, max_interval_date:%s,expire_date:%s,now_date:%s"
              .formatted(MAX_SKEW.toMillis(), MILLIS.format(sent), MILLIS.format(now));
      throw isApi ? new ServiceError(400, "RequestTimeTooSkewd", message) : unauthorized(message);
    }
  }

  private static byte[] hmac(String algorithm, byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance(algorithm);
      mac.init(new SecretKeySpec(key, algorithm));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ServiceError unauthorized(String message) {
    return new ServiceError(401, "Unauthorized", message);
  }
}
