package io.maxcompute.connector.common.http;

import com.aliyun.odps.rest.ResourceBuilder;
import com.google.gson.JsonObject;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/** One request, described so that it can be signed and sent any number of times. */
public final class Call {
  /** A request body. Each use writes all of it anew, and leaves the stream open. */
  public interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  static final long CHUNKED = -1;

  final String action;
  final String method;
  final String path;

  /** The project whose Tunnel serves the call; null for the API endpoint. */
  final @Nullable String tunnelProject;

  final Map<String, String> params = new LinkedHashMap<>();
  final Map<String, String> headers = new LinkedHashMap<>();
  @Nullable Body body;
  long bodyLength;
  @Nullable RateLimit limit;
  String limitSubject = "";

  /** Orders calls in a {@link RateGate}. A call that is sent again keeps its place. */
  final long createdAt = System.nanoTime();

  boolean conflictMeansBusy;

  /** The option that names the quota of a Tunnel call. */
  Option<String> quota = Options.TUNNEL_QUOTA;

  private Call(String action, String method, List<String> path, @Nullable String tunnelProject) {
    this.action = action;
    this.method = method;
    this.path =
        path.stream().map(ResourceBuilder::encode).collect(Collectors.joining("/", "/", ""));
    this.tunnelProject = tunnelProject;
  }

  /** A call to the API endpoint. {@code action} completes the sentence "Cannot ...". */
  public static Call api(String action, String method, String... path) {
    return new Call(action, method, List.of(path), null);
  }

  /** A call to the API endpoint about one table. */
  public static Call api(String action, String method, TableId table) {
    return api(action, method, "projects", table.project(), "tables", table.name())
        .paramIfPresent("curr_schema", table.schema());
  }

  /** A Tunnel call under {@code /projects/<project>}. */
  public static Call tunnel(String action, String method, String project, List<String> below) {
    List<String> path = new ArrayList<>(List.of("projects", project));
    path.addAll(below);
    return new Call(action, method, path, project).header("x-odps-tunnel-version", "6");
  }

  /** A Tunnel call on a table or partition, or on a resource below the table. */
  public static Call tunnel(String action, String method, TablePartition target, String... below) {
    TableId table = target.table();
    String schema = table.schema();
    List<String> path = new ArrayList<>(schema == null ? List.of() : List.of("schemas", schema));
    path.addAll(List.of("tables", table.name()));
    path.addAll(List.of(below));
    return tunnel(action, method, table.project(), path)
        .paramIfPresent(
            "partition", target.partition().isEmpty() ? null : target.partition().toString());
  }

  /** A call of the Storage API, which a Tunnel endpoint serves under a quota of its own. */
  public static Call storage(String action, String name, TableId table) {
    Call call = new Call(action, "POST", List.of("api", "storage", "v2"), table.project());
    call.quota = Options.STORAGE_QUOTA;
    return call.param("Action", name)
        .param(
            "Target",
            "projects.%s.schemas.%s.tables.%s"
                .formatted(
                    table.project(),
                    Objects.requireNonNullElse(table.schema(), "default"),
                    table.name()));
  }

  public String action() {
    return action;
  }

  public Call param(String name, Object value) {
    params.put(name, value.toString());
    return this;
  }

  public boolean hasParam(String name) {
    return params.containsKey(name);
  }

  public Call paramIfPresent(String name, @Nullable String value) {
    return value == null ? this : param(name, value);
  }

  /** A parameter without a value. */
  public Call flag(String name) {
    return param(name, "");
  }

  public Call header(String name, @Nullable String value) {
    if (value != null) {
      headers.put(name, value);
    }
    return this;
  }

  /** Marks a call that opens, reads or ends a session, as the vendor's clients do. */
  public Call onSession() {
    return header("odps-tunnel-date-transform", "v1")
        .header("odps-tunnel-sdk-support-schema-evolution", "true");
  }

  /** Marks a call that is retried on status 409. For other calls that status is final. */
  public Call retriedOnConflict() {
    conflictMeansBusy = true;
    return this;
  }

  /** Makes the call queue with others of its kind on the same table or project, once throttled. */
  public Call limitedBy(RateLimit kind, Object subject) {
    limit = kind;
    limitSubject = subject.toString().toLowerCase(Locale.ROOT);
    return this;
  }

  public Call xml(String document) {
    byte[] bytes = document.getBytes(StandardCharsets.UTF_8);
    header("Content-MD5", DigestUtils.md5Hex(bytes));
    return body(out -> out.write(bytes), bytes.length).header("Content-Type", "application/xml");
  }

  public Call json(JsonObject document) {
    byte[] bytes = document.toString().getBytes(StandardCharsets.UTF_8);
    return body(out -> out.write(bytes), bytes.length).header("Content-Type", "application/json");
  }

  /** A binary body, sent in chunks. */
  public Call body(Body content) {
    return body(content, CHUNKED);
  }

  /** A binary body of known length. */
  public Call body(Body content, long length) {
    body = content;
    bodyLength = length;
    return header("Content-Type", "application/octet-stream");
  }
}
