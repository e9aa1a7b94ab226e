package io.maxcompute.connector.common.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.http.RateLimit;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Opens download sessions, and asks for their rows. */
public final class Downloads {
  /** The sessions that one table takes in five minutes. */
  public static final int SESSIONS_PER_FIVE_MINUTES = RateLimit.DOWNLOAD_SESSIONS.count();

  private record SessionReply(String id, String status, @Nullable DownloadSession ready) {}

  private final ServiceClient http;

  Downloads(ServiceClient http) {
    this.http = http;
  }

  public DownloadSession open(TablePartition target) {
    DownloadSource.OverTunnel source = new DownloadSource.Table(target);
    // The service prepares the session in the background, since that can take longer than one
    // request may.
    return open(
        source,
        create(source)
            .param("asyncmode", "true")
            .limitedBy(RateLimit.DOWNLOAD_SESSIONS, target.table()));
  }

  /** Opens the whole result. The service's other mode cuts it at 10,000 rows without saying so. */
  public DownloadSession open(Instance instance) {
    DownloadSource.OverTunnel source = new DownloadSource.Result(instance);
    try {
      return open(source, create(source).limitedBy(RateLimit.RESULT_SESSIONS, instance.project()));
    } catch (ServiceException e) {
      if (!e.isDenied()) {
        throw e;
      }
      throw new MaxComputeException(
          e.getMessage()
              + " Under data protection the service gives out at most 10,000 rows of a result, and a"
              + " truncated result is never read. Ask the owner for an exception policy, and for the"
              + " Download right on the source tables.",
          e);
    }
  }

  /**
   * Asks once for {@code count} rows of a session. The caller reads the reply and closes it.
   *
   * @param action completes the sentence "Cannot ..."
   * @param columns names in table order, joined by commas; null for every column
   */
  public Reply read(
      String action,
      DownloadSource.OverTunnel source,
      String sessionId,
      long start,
      long count,
      @Nullable String columns,
      WireFormat format) {
    Call call =
        source
            .call(action, "GET")
            .flag("data")
            .param("downloadid", sessionId)
            .param("rowrange", "(" + start + "," + count + ")")
            .paramIfPresent("columns", columns)
            .header(
                "Accept-Encoding", format.contentEncoding(http.settings().get(Options.COMPRESSION)))
            .limitedBy(
                RateLimit.READS,
                source instanceof DownloadSource.Table table ? table.target().table() : "");
    if (source instanceof DownloadSource.Table) {
      // Otherwise an append to the table would fail the read.
      call.param("disable_modified_check", "true");
    }
    return http.open(format == WireFormat.ARROW ? call.flag("arrow") : call);
  }

  private DownloadSession open(DownloadSource.OverTunnel source, Call create) {
    SessionReply answer = http.send(create, reply -> answer(source, reply));
    Backoff waits = http.backoff();
    while (answer.status().equals("initiating") && !waits.isOver()) {
      waits.poll(create.action());
      Call reload =
          source.call(create.action(), "GET").onSession().param("downloadid", answer.id());
      answer = http.send(reload, reply -> answer(source, reply));
    }
    DownloadSession ready = answer.ready();
    if (ready == null) {
      throw new MaxComputeException(
          "Cannot "
              + create.action()
              + ": session "
              + answer.id()
              + " is '"
              + answer.status()
              + "'. Run the job again; for a table of very many files, raise 'retry.timeout'.");
    }
    return ready;
  }

  private static Call create(DownloadSource.OverTunnel source) {
    return source.call("open a download of " + source, "POST").onSession().flag("downloads");
  }

  private static SessionReply answer(DownloadSource.OverTunnel source, Reply reply)
      throws IOException {
    JsonObject json = reply.json();
    String id = Json.required(json, "DownloadID");
    String status = Json.required(json, "Status").toLowerCase(Locale.ROOT);
    if (!status.equals("normal")) {
      return new SessionReply(id, status, null);
    }
    long rows = Long.parseLong(Json.required(json, "RecordCount"));
    if (rows < 0) {
      throw new IllegalArgumentException("the record count is " + rows);
    }
    return new SessionReply(
        id,
        status,
        new DownloadSession(
            source, id, rows, SchemaJson.columns(json.getAsJsonObject("Schema"), "columns")));
  }
}
