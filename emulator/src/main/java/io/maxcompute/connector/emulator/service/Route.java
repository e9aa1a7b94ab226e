package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.http.Exchange;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a request's method, path and parameters address.
 *
 * @param resource the path without the API's prefix
 * @param schema empty unless one is named
 * @param table empty unless one is named, as is {@code instance}
 */
record Route(
    Operation operation,
    boolean isApi,
    String resource,
    String project,
    String schema,
    String table,
    String instance) {

  private static final Pattern PATH =
      Pattern.compile(
          "/projects(?:/(?<project>[^/]+)(?:/schemas/(?<schema>[^/]+))?"
              + "(?:/tables/(?<table>[^/]+)|/instances/(?<instance>[^/]+))?)?(?:/(?<rest>[a-z]+))?");

  private static final String STORAGE_API = "/api/storage/v2";
  private static final Pattern STORAGE_TARGET =
      Pattern.compile(
          "projects\\.(?<project>[^.]+)(?:\\.schemas\\.(?<schema>[^.]+))?\\.tables\\.(?<table>[^.]+)");

  static Route of(Exchange exchange) {
    if (exchange.path().equals(STORAGE_API)) {
      return ofStorageApi(exchange);
    }
    boolean isApi = exchange.path().startsWith("/api/");
    String resource = exchange.path().substring(isApi ? "/api".length() : 0);
    Matcher path = PATH.matcher(resource);
    if (!path.matches()) {
      boolean tenant = isApi && resource.equals("/tenants");
      return new Route(
          tenant ? Operation.GET_TENANT : Operation.UNSUPPORTED, isApi, resource, "", "", "", "");
    }
    String project = group(path, "project");
    String schema = group(path, "schema");
    String table = group(path, "table");
    String instance = group(path, "instance");
    String rest = group(path, "rest");
    String subject = project.isEmpty() ? "root" : schema.isEmpty() ? "project" : "schema";
    subject = !table.isEmpty() ? "table" : !instance.isEmpty() ? "instance" : subject;
    String call = (exchange.method() + " " + subject + " " + rest).strip();
    Set<String> params = exchange.params().keySet();
    Operation operation = isApi ? api(call, params) : tunnel(call, params);
    if (isApi && schema.isEmpty()) {
      // PyODPS names the schema in its own way when it reads rows.
      schema =
          exchange
              .params()
              .getOrDefault("schema_name", exchange.params().getOrDefault("curr_schema", ""));
    }
    return new Route(operation, isApi, resource, project, schema, table, instance);
  }

  TableName tableName() {
    return new TableName(project, schema.isEmpty() ? TableName.DEFAULT_SCHEMA : schema, table);
  }

  /** Tunnel serves the Storage API, so the signature covers the whole path, /api included. */
  private static Route ofStorageApi(Exchange exchange) {
    Matcher target = STORAGE_TARGET.matcher(exchange.params().getOrDefault("Target", ""));
    if (!target.matches()) {
      return new Route(Operation.UNSUPPORTED, false, STORAGE_API, "", "", "", "");
    }
    Operation operation =
        switch (exchange.method() + " " + exchange.params().get("Action")) {
          case "POST TableCreateReadSession" -> Operation.CREATE_STORAGE_SESSION;
          case "POST TableGetReadSession" -> Operation.GET_STORAGE_SESSION;
          case "POST TableRead" -> Operation.READ_STORAGE;
          default -> Operation.UNSUPPORTED;
        };
    return new Route(
        operation,
        false,
        STORAGE_API,
        group(target, "project"),
        group(target, "schema"),
        group(target, "table"),
        "");
  }

  private static Operation api(String call, Set<String> params) {
    return switch (call) {
      case "GET root" -> Operation.LIST_PROJECTS;
      case "GET project" -> Operation.GET_PROJECT;
      case "GET project tunnel" -> Operation.ROUTE;
      case "POST project authorization" -> Operation.AUTHORIZE;
      case "GET project schemas" -> Operation.LIST_SCHEMAS;
      case "POST project schemas" -> Operation.CREATE_SCHEMA;
      case "GET schema" -> Operation.GET_SCHEMA;
      case "DELETE schema" -> Operation.DROP_SCHEMA;
      case "GET project tables" -> Operation.LIST_TABLES;
      case "POST project tables" -> when(params, "query", Operation.LIST_TABLES);
      case "GET table" -> {
        if (params.contains("data")) {
          yield Operation.PREVIEW;
        } else if (params.contains("partitions")) {
          yield Operation.LIST_PARTITIONS;
        }
        yield params.contains("partition") ? Operation.GET_PARTITION : Operation.GET_TABLE;
      }
      case "POST project instances" -> Operation.SUBMIT_SQL;
      case "GET project instances" -> Operation.LIST_INSTANCES;
      case "GET instance" -> Operation.GET_INSTANCE;
      case "PUT instance" -> Operation.STOP_INSTANCE;
      default -> Operation.UNSUPPORTED;
    };
  }

  private static Operation tunnel(String call, Set<String> params) {
    if (params.contains("downloads") || params.contains("downloadid")) {
      return switch (call) {
        case "POST table", "POST instance" ->
            params.contains("downloads") ? Operation.CREATE_DOWNLOAD : Operation.COMPLETE_DOWNLOAD;
        case "GET table", "GET instance" ->
            params.contains("data") ? Operation.READ : Operation.GET_DOWNLOAD;
        default -> Operation.UNSUPPORTED;
      };
    }
    return switch (call) {
      case "POST table" ->
          params.contains("uploads")
              ? Operation.CREATE_UPLOAD
              : when(params, "uploadid", Operation.COMMIT_UPLOAD);
      case "GET table" -> when(params, "uploadid", Operation.GET_UPLOAD);
      case "PUT table" -> when(params, "uploadid", Operation.WRITE_BLOCK);
      case "POST table upserts" ->
          params.contains("upsertid") ? Operation.COMMIT_UPSERT : Operation.CREATE_UPSERT;
      case "GET table upserts" -> Operation.GET_UPSERT;
      case "PUT table upserts" -> Operation.WRITE_UPSERT;
      case "DELETE table upserts" -> Operation.ABORT_UPSERT;
      case "POST table streams" ->
          params.contains("uploadid") ? Operation.ABORT_STREAM : Operation.CREATE_STREAM;
      case "GET table streams" -> Operation.GET_STREAM;
      case "PUT table streams" -> Operation.WRITE_STREAM;
      case "GET table preview" -> Operation.PREVIEW;
      default -> Operation.UNSUPPORTED;
    };
  }

  private static Operation when(Set<String> params, String required, Operation operation) {
    return params.contains(required) ? operation : Operation.UNSUPPORTED;
  }

  private static String group(Matcher path, String name) {
    return Objects.requireNonNullElse(path.group(name), "").toLowerCase(Locale.ROOT);
  }
}
