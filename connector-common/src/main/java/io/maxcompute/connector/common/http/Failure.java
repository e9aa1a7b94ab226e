package io.maxcompute.connector.common.http;

/** How a failed request is retried. */
public enum Failure {
  /** Refused for quota. Retried until {@code retry.timeout}. */
  THROTTLED(Integer.MAX_VALUE),
  /** Refused because the service is busy. Retried until {@code retry.timeout}. */
  BUSY(Integer.MAX_VALUE),
  /** A broken connection or a server fault. Retried until {@code retry.timeout}. */
  TRANSIENT(Integer.MAX_VALUE),
  /**
   * A reply that cannot be parsed. Tried only a few times, since a reply that stays unreadable is
   * no network fault.
   */
  GARBLED(8),
  /** No connection to an endpoint that has never answered: most likely a wrong address. */
  UNREACHABLE(5),
  /**
   * No connection to an endpoint that the job's driver has reached. Tried for about two minutes.
   */
  UNREACHABLE_FROM_WORKER(20),
  /** A V4 signature was refused. Tried again with V2, which the API and Tunnel may each ask for. */
  SIGNATURE_VERSION(3),
  /** A provider's key was refused. Tried once more, with a new key. */
  STALE_CREDENTIALS(2),
  PERMANENT(1);

  final int mostTries;

  Failure(int mostTries) {
    this.mostTries = mostTries;
  }

  /** The code decides before the status, because the service documents codes and few statuses. */
  static Failure of(int status, String code) {
    return switch (code) {
      case "FlowExceeded", "SlotExceeded", "QPSExceeded" -> THROTTLED;
      case "InternalServerError",
          "ServiceUnavailable",
          "DataUnderReplication",
          "MetaTransactionFailed",
          "RequestTimeOut" ->
          TRANSIENT;
      case "CorruptedDataStream", "IncompleteBody", "MalformedDataStream" -> GARBLED;
      case "DataStoreError", "TableModified", "StatusConflict", "NoPermission", "AccessDenied" ->
          PERMANENT;
      default -> {
        if (status == 429) {
          yield THROTTLED;
        }
        boolean serverFault = status >= 500 && status != 501 && !code.startsWith("NoSuch");
        yield serverFault || status == 408 ? TRANSIENT : PERMANENT;
      }
    };
  }
}
