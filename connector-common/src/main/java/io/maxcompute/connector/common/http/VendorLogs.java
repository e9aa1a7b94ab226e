package io.maxcompute.connector.common.http;

import com.aliyun.credentials.policy.NonBlocking;
import com.aliyun.credentials.provider.EcsRamRoleCredentialProvider;
import com.aliyun.credentials.provider.RefreshCachedSupplier;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.Supplier;
import java.util.logging.Filter;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.helpers.NOPLogger;

/** Keeps what Alibaba Cloud's credentials library says about keys out of logs and errors. */
final class VendorLogs {
  /**
   * At level FINE the JDK logs each URL that the library fetches, and some of them hold a token.
   */
  private static final Logger JDK_HTTP =
      Logger.getLogger("sun.net.www.protocol.http.HttpURLConnection");

  private static final ThreadLocal<Boolean> FETCHING = new ThreadLocal<>();

  /** The words with which the library begins to quote a reply or a line of a file. */
  private static final Pattern QUOTATION =
      Pattern.compile("(?s),?\\s*(HttpRAWContent=|result: |ResponseMessage=|on line ).*");

  private static final Pattern URL = Pattern.compile("(\\w+://)(?:[^/\\s]*@)?([^/?#\\s]*)\\S*");
  private static final Pattern CODE = Pattern.compile("\"Code\"\\s*:\\s*\"([A-Za-z.]{1,80})\"");

  private static boolean silenced;

  private VendorLogs() {}

  /**
   * Turns off the loggers that print the cached secret and token. The library has no setting for
   * that, and the engine owns the logging configuration. The jars hold a copy of the library that
   * nothing else uses.
   */
  static synchronized void silence() {
    if (silenced) {
      return;
    }
    try {
      for (Class<?> owner :
          List.of(
              RefreshCachedSupplier.class, NonBlocking.class, EcsRamRoleCredentialProvider.class)) {
        Object wrapper = loggerField(owner).get(null);
        loggerField(wrapper.getClass()).set(wrapper, NOPLogger.NOP_LOGGER);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this version of credentials-java would log secrets", e);
    }
    Filter other = JDK_HTTP.getFilter();
    JDK_HTTP.setFilter(line -> FETCHING.get() == null && (other == null || other.isLoggable(line)));
    silenced = true;
  }

  static <T> T unlogged(Supplier<T> fetch) {
    FETCHING.set(true);
    try {
      return fetch.get();
    } finally {
      FETCHING.remove();
    }
  }

  /** The failure with the issuer's address and error code, and without the rest of its reply. */
  static String describe(RuntimeException failure) {
    String message = String.valueOf(failure.getMessage());
    Matcher code = CODE.matcher(message);
    String unquoted = QUOTATION.matcher(message).replaceFirst("");
    Throwable cause = failure.getCause();
    return URL.matcher(unquoted).replaceAll("$1$2").replaceAll("\\s+", " ")
        + (code.find() ? ", code " + code.group(1) : "")
        + (cause == null ? "" : ", " + cause.getClass().getSimpleName());
  }

  private static Field loggerField(Class<?> owner) throws NoSuchFieldException {
    Field field = owner.getDeclaredField("logger");
    field.setAccessible(true);
    return field;
  }
}
