package io.maxcompute.connector.common.http;

import io.maxcompute.connector.common.config.Options;
import java.util.Locale;

/** The next step that ends an error message. */
final class Advice {
  private Advice() {}

  static String of(Call call, int status, String code, String problem, Failure kind) {
    String option =
        call.tunnelProject == null ? "'endpoint', which ends in /api" : "'tunnel.endpoint'";
    if (kind == Failure.THROTTLED) {
      RateLimit limit = code.equals("SlotExceeded") ? RateLimit.READS : call.limit;
      return (limit == null ? "Run fewer tasks at once." : limit.explain())
          + " Else raise 'retry.timeout', or name a larger quota in '"
          + call.quota.key()
          + "'.";
    }
    String text = (code + " " + problem).toLowerCase(Locale.ROOT);
    if (kind == Failure.BUSY) {
      return "The project is too busy to take the job. Run it later, or raise 'retry.timeout'.";
    }
    boolean aboutKey =
        status == 401
            || status == 403
            || code.startsWith("RequestTimeTooSkew")
            || code.equals("AuthenticationRequestExpired")
            || text.contains("odps-04100");
    if (aboutKey) {
      if (text.contains("skew") || text.contains("clock") || text.contains("requesttime")) {
        return "Set this machine's clock: the service allows 15 minutes of skew.";
      }
      if (text.contains("token") || text.contains("expire")) {
        return "Temporary credentials may have expired. A fixed 'security-token' is never refreshed: use 'credentials.provider' for long jobs. Check this machine's clock too.";
      }
      return status != 403 || text.contains("signature") || text.contains("accesskey")
          ? "Check 'access-key-id', 'access-key-secret' and this machine's clock."
          : "Ask the project's owner for the grant, and check the project's IP allow-list.";
    }
    if (code.equals("QuotaNotExist")) {
      return "Check the quota's name, and that the project's region has it.";
    }
    if (call.quota == Options.STORAGE_QUOTA
        && kind == Failure.PERMANENT
        && !code.startsWith("NoSuch")
        && !code.equals("TableModified")) {
      return "Check 'storage.quota', and that the Storage API is on for this tenant, network and table. scan.mode=auto reads in another way where it is not.";
    }
    return switch (code) {
      case "NoSuchProject" -> "Check 'project', and that 'endpoint' is in the project's region.";
      case "NoSuchTable", "NoSuchObject" -> "Check the name, 'project' and 'schema'.";
      case "NoSuchPartition", "InvalidPartitionSpec", "MissingPartitionSpec" ->
          "Check the partition against SHOW PARTITIONS; it may have been dropped meanwhile.";
      case "TableModified", "DataVersionConflict" ->
          "The table changed while the job ran. Run the job again.";
      case "NoSuchDownload", "NoSuchUpload", "StatusConflict", "InvalidStatusChange" ->
          "The session has ended or expired; one lasts 24 hours. Start the job afresh.";
      case "InvalidBlockID" ->
          "Write from fewer tasks, or set 'tunnel.max-blocks' to what this server allows.";
      case "MethodNotAllowed" ->
          "Tunnel does not serve this kind of table or format. Read it through 'query', or leave 'tunnel.format' at auto.";
      case "NoCredentials" -> "Check the provider's own settings on this machine.";
      case "DataStoreError" -> "Check the values against the table's types and NOT NULL columns.";
      case "" ->
          kind == Failure.PERMANENT
                  || kind == Failure.UNREACHABLE
                  || kind == Failure.UNREACHABLE_FROM_WORKER
              ? "Check " + option + ", and that this machine can reach it."
              : "Check the network and any proxy on the way to %s, then run the job again."
                  .formatted(option);
      default ->
          kind == Failure.PERMANENT
              ? "Look the code up in MaxCompute's documentation, or give the request id to its support."
              : "Run the job again; if it keeps failing, give the request id to MaxCompute's support.";
    };
  }
}
