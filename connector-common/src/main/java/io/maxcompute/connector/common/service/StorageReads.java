package io.maxcompute.connector.common.service;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.http.RateLimit;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens read sessions of the Storage API, and asks for their rows. */
public final class StorageReads {
  /** The least that the service takes. Small splits let a task have several requests in flight. */
  public static final long SPLIT_BYTES = 10 << 20;

  private static final String ROUTE_TOKEN = "x-odps-max-storage-route-token";
  private static final int BATCH_ROWS = 4096;
  private static final int BATCH_BYTES = 8 << 20;

  /**
   * What a session is to hold.
   *
   * @param columns at least one, since none would mean all
   * @param partitions {@link PartitionSpec#NONE} alone for a table without any
   * @param predicate lets the service skip blocks; empty for none
   */
  public record Scan(
      TableInfo table,
      List<Column> columns,
      List<PartitionSpec> partitions,
      String predicate,
      boolean byRows) {}

  private record SessionReply(String id, String routeToken, @Nullable StorageSession ready) {}

  private final ServiceClient http;

  StorageReads(ServiceClient http) {
    this.http = http;
  }

  /** {@code shared} is the partition that all its rows belong to, if the caller relies on that. */
  public StorageSession open(Scan scan, PartitionSpec shared) {
    TablePartition target = new TablePartition(scan.table().id(), shared);
    String action = "open a Storage API session on " + target;
    SessionReply answer =
        http.send(
            call(action, "TableCreateReadSession", new DownloadSource.Storage(target, ""))
                .json(toJson(scan)),
            reply -> answer(target, scan, "", reply));
    Backoff waits = http.backoff();
    while (answer.ready() == null && !waits.isOver()) {
      waits.poll(action);
      String token = answer.routeToken();
      answer =
          http.send(
              status(action, new DownloadSource.Storage(target, token), answer.id()),
              reply -> answer(target, scan, token, reply));
    }
    StorageSession ready = answer.ready();
    if (ready == null) {
      throw new MaxComputeException(
          "Cannot %s: session %s is still being prepared. Run the job again; for a table of very many files, raise 'retry.timeout'."
              .formatted(action, answer.id()));
    }
    return ready;
  }

  /** Asks once for a range of rows. The caller reads the reply and closes it. */
  public Reply readRows(
      String action, DownloadSource.Storage source, String sessionId, long start, long count) {
    return http.open(
        read(action, source, sessionId, List.of()).param("Offset", start).param("Count", count));
  }

  /** Asks once for a split, with only the given data columns if there are any. */
  public Reply readSplit(
      String action,
      DownloadSource.Storage source,
      String sessionId,
      int index,
      List<Column> only) {
    return http.open(read(action, source, sessionId, only).param("Index", index));
  }

  /**
   * After a failed read, throws if the session is over, so that nobody tries again. No source gives
   * the code by which the read itself would say so.
   */
  public void checkAlive(
      DownloadSource.Storage source, String sessionId, ServiceException failure) {
    if (failure.kind() != Failure.GARBLED && failure.kind() != Failure.PERMANENT) {
      return;
    }
    String action = "read " + source;
    String status;
    try {
      status = http.sendOnce(status(action, source, sessionId), reply -> status(reply.json()));
    } catch (ServiceException e) {
      // The caller reports the read's own failure, which is more useful.
      return;
    }
    if (status.equals("EXPIRED") || status.equals("CRITICAL")) {
      throw new MaxComputeException(
              "Cannot %s: session %s is %s, and a read never goes on in another. One lasts 24 hours. Start the job afresh."
                  .formatted(action, sessionId, status),
              failure)
          .permanent();
    }
  }

  private Call call(String action, String name, DownloadSource.Storage source) {
    if (!http.settings().isSet(Options.STORAGE_QUOTA)) {
      throw new OptionException(
          "Cannot %s: that read began with 'storage.quota', and cannot go on in another way. Set the option again, or start afresh."
              .formatted(action));
    }
    return Call.storage(action, name, source.target().table())
        .header(ROUTE_TOKEN, source.routeToken().isEmpty() ? null : source.routeToken());
  }

  private Call status(String action, DownloadSource.Storage source, String sessionId) {
    return call(action, "TableGetReadSession", source)
        .param("SessionId", sessionId)
        .param("session_refresh", false)
        .json(new JsonObject());
  }

  private Call read(
      String action, DownloadSource.Storage source, String sessionId, List<Column> only) {
    JsonObject format = new JsonObject();
    format.addProperty("Type", "Arrow");
    format.addProperty("Version", "V5");
    JsonObject body = new JsonObject();
    body.addProperty("MaxBatchRows", BATCH_ROWS);
    body.addProperty("SkipRowNum", 0);
    body.addProperty("MaxBatchRawSize", BATCH_BYTES);
    body.add("DataFormat", format);
    body.add("DataColumns", array(only.stream().map(Column::name)));
    body.addProperty("DataColumnsUnordered", false);
    return call(action, "TableRead", source)
        .param("SessionId", sessionId)
        // This header asks for compressed Arrow buffers. Of our codecs, Arrow supports only LZ4.
        .header(
            "Accept-Encoding",
            http.settings().get(Options.COMPRESSION) == Compression.NONE ? null : "x-lz4-frame")
        .limitedBy(RateLimit.READS, source.target().table())
        .json(body);
  }

  private static JsonObject toJson(Scan scan) {
    TableInfo table = scan.table();
    JsonObject splitting = new JsonObject();
    splitting.addProperty("SplitMode", splitMode(scan));
    splitting.addProperty("SplitUnit", "ByteSize");
    splitting.addProperty("SplitNumber", SPLIT_BYTES);
    splitting.addProperty("CrossPartition", true);
    JsonObject arrow = new JsonObject();
    arrow.addProperty("TimestampUnit", "micro");
    arrow.addProperty("DatetimeUnit", "milli");
    JsonObject json = new JsonObject();
    json.add(
        "RequiredDataColumns",
        array(table.columns().stream().filter(scan.columns()::contains).map(Column::name)));
    json.add(
        "RequiredPartitionColumns",
        array(
            table.partitionColumns().stream().filter(scan.columns()::contains).map(Column::name)));
    json.add(
        "RequiredPartitions",
        array(
            scan.partitions().stream().filter(spec -> !spec.isEmpty()).map(PartitionSpec::toPath)));
    json.add("RequiredBucketIds", new JsonArray());
    json.add("SplitOptions", splitting);
    json.addProperty("SplitMaxFileNum", 0);
    json.add("ArrowOptions", arrow);
    json.addProperty("FilterPredicate", scan.predicate());
    json.addProperty("FilterPredicateFallback", true);
    json.addProperty("IncrementalRead", false);
    return json;
  }

  private static SessionReply answer(
      TablePartition target, Scan scan, String earlierToken, Reply reply) throws IOException {
    JsonObject json = reply.json();
    String id = Json.required(json, "SessionId");
    String token = Objects.requireNonNullElse(reply.header(ROUTE_TOKEN), earlierToken);
    if (status(json).equals("INIT")) {
      return new SessionReply(id, token, null);
    } else if (!status(json).equals("NORMAL")) {
      throw reply.failure(
          Failure.PERMANENT,
          "session %s is %s: %s".formatted(id, status(json), Json.text(json, "Message")),
          null);
    }
    long count = Json.number(json, scan.byRows() ? "RecordCount" : "SplitsCount", -1);
    if (count < 0) {
      throw new IllegalArgumentException("it has no count for the mode " + splitMode(scan));
    }
    JsonObject schema = json.getAsJsonObject("DataSchema");
    return new SessionReply(
        id,
        token,
        new StorageSession(
            new DownloadSource.Storage(target, token),
            id,
            scan.byRows(),
            count,
            Columns.concat(
                columns(schema.get("DataColumns")), columns(schema.get("PartitionColumns")))));
  }

  /** An empty list may come as an empty object. */
  private static List<Column> columns(@Nullable JsonElement list) {
    return list == null || !list.isJsonArray()
        ? List.of()
        : list.getAsJsonArray().asList().stream()
            .map(JsonElement::getAsJsonObject)
            .map(
                column ->
                    new Column(
                        Json.required(column, "Name"), McType.parse(Json.required(column, "Type"))))
            .toList();
  }

  private static String status(JsonObject json) {
    return Json.required(json, "SessionStatus").toUpperCase(Locale.ROOT);
  }

  private static String splitMode(Scan scan) {
    return scan.byRows() ? "RowOffset" : "Size";
  }

  private static JsonArray array(Stream<String> texts) {
    JsonArray array = new JsonArray();
    texts.forEach(array::add);
    return array;
  }
}
