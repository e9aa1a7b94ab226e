package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.fault.Faults;
import io.maxcompute.connector.emulator.fault.Injection;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.http.Exchange;
import io.maxcompute.connector.emulator.http.Pacer;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Serves each request: logs it, sets off its faults, checks it and hands it to its operation. */
public final class Service {
  private static final int MAX_BODY_BYTES = 16 << 20;
  private static final int MAX_LOGGED_REQUESTS = 200_000;

  private final Catalog catalog;
  private final Faults faults = new Faults();
  private final Deque<Request> log = new ArrayDeque<>();
  private final Throttle throttle;
  private final Projects projects;
  private final Tables tables;
  private final Instances instances;
  private final Downloads downloads;
  private final Uploads uploads;
  private final Upserts upserts;
  private final Streams streams;
  private final StorageReads storage;

  /** {@code cacheBytes} is the memory for encoded downloads that may be asked for again. */
  public Service(Catalog catalog, long cacheBytes) {
    this.catalog = catalog;
    this.throttle = new Throttle(catalog);
    this.projects = new Projects(catalog);
    this.tables = new Tables(catalog);
    this.instances = new Instances(catalog);
    ResponseCache cache = new ResponseCache(cacheBytes);
    this.downloads = new Downloads(catalog, throttle, instances, cache);
    this.storage = new StorageReads(catalog, cache);
    this.uploads = new Uploads(catalog, throttle);
    this.upserts = new Upserts(catalog);
    this.streams = new Streams(catalog);
  }

  public Catalog catalog() {
    return catalog;
  }

  public Faults faults() {
    return faults;
  }

  public List<Request> requests() {
    synchronized (log) {
      return List.copyOf(log);
    }
  }

  public void clearRequests() {
    synchronized (log) {
      log.clear();
    }
  }

  /** Every instance that clients have submitted, oldest first. */
  public List<SqlRun> sqlRuns() {
    return instances.runs();
  }

  public void serve(Exchange exchange) {
    try {
      Route route = Route.of(exchange);
      byte[] body =
          route.operation().uploadsRows() ? new byte[0] : exchange.body().readAll(MAX_BODY_BYTES);
      String sql = route.operation() == Operation.SUBMIT_SQL ? Instances.statement(body) : "";
      Request request = new Request(route.operation(), exchange, route.table(), sql);
      synchronized (log) {
        log.add(request);
        if (log.size() > MAX_LOGGED_REQUESTS) {
          log.remove();
        }
      }
      new RequestHandler(exchange, route, request).run(body);
    } catch (IOException | ServiceError | Injection.ForeignReply e) {
      // The client has left, or a fault came after the response began. Only closing the connection
      // can report that.
      exchange.drop();
    } catch (RuntimeException | Error e) {
      exchange.drop();
      throw e;
    }
  }

  private Reply apply(Call call) throws IOException {
    // These move rows or wait, so they take the lock only where they need it.
    switch (call.route().operation()) {
      case WRITE_BLOCK:
        return uploads.write(call);
      case COMMIT_UPLOAD:
        return uploads.commit(call);
      case WRITE_UPSERT:
        return upserts.write(call);
      case WRITE_STREAM:
        return streams.write(call);
      case SUBMIT_SQL:
        return instances.submit(call);
      default:
        synchronized (catalog) {
          return applyLocked(call);
        }
    }
  }

  private Reply applyLocked(Call call) {
    return switch (call.route().operation()) {
      case ROUTE -> projects.route(call);
      case GET_TENANT -> projects.tenant();
      case AUTHORIZE -> projects.authorize(call);
      case LIST_PROJECTS -> projects.list(call);
      case GET_PROJECT -> projects.get(call);
      case LIST_SCHEMAS -> projects.listSchemas(call);
      case GET_SCHEMA -> projects.getSchema(call);
      case CREATE_SCHEMA -> projects.createSchema(call);
      case DROP_SCHEMA -> projects.dropSchema(call);
      case LIST_TABLES -> tables.list(call);
      case GET_TABLE -> tables.get(call);
      case LIST_PARTITIONS -> tables.listPartitions(call);
      case GET_PARTITION -> tables.getPartition(call);
      case LIST_INSTANCES -> instances.list(call);
      case GET_INSTANCE -> instances.get(call);
      case STOP_INSTANCE -> instances.stop(call);
      case CREATE_DOWNLOAD -> downloads.create(call);
      case GET_DOWNLOAD -> downloads.get(call);
      case READ -> downloads.read(call);
      case COMPLETE_DOWNLOAD -> downloads.complete(call);
      case CREATE_UPLOAD -> uploads.create(call);
      case GET_UPLOAD -> uploads.get(call);
      case CREATE_UPSERT -> upserts.create(call);
      case GET_UPSERT -> upserts.get(call);
      case COMMIT_UPSERT -> upserts.commit(call);
      case ABORT_UPSERT -> upserts.abort(call);
      case CREATE_STREAM -> streams.create(call);
      case GET_STREAM -> streams.get(call);
      case ABORT_STREAM -> streams.abort(call);
      case CREATE_STORAGE_SESSION -> storage.create(call);
      case GET_STORAGE_SESSION -> storage.get(call);
      case READ_STORAGE -> storage.read(call);
      case PREVIEW -> Previews.of(catalog, call);
      default -> {
        Exchange exchange = call.exchange();
        throw ServiceError.unsupported(
            exchange.method() + " " + exchange.path() + " " + exchange.params().keySet());
      }
    };
  }

  /** One request, from its arrival to the end of its response. */
  private final class RequestHandler {
    private final Exchange exchange;
    private final Route route;
    private final Request request;
    private final Injection injection;
    private final String requestId = UUID.randomUUID().toString().replace("-", "").substring(8);
    private boolean holdsSlot;

    RequestHandler(Exchange exchange, Route route, Request request) {
      this.exchange = exchange;
      this.route = route;
      this.request = request;
      this.injection = faults.select(request, exchange);
    }

    void run(byte[] body) throws IOException {
      try {
        Reply reply = answer(body);
        request.answered(reply.status());
        Limits limits = catalog.limits;
        OutputStream out =
            exchange.respond(reply, limits.downloadIdleLimit(), new Pacer(limits.streamRate()));
        reply.body().writeTo(injection.sending(out, request::sent));
        releaseSlot();
        exchange.finish();
      } catch (Injection.EndOfResponse e) {
        exchange.finishEarly();
      } finally {
        releaseSlot();
        injection.finished();
      }
    }

    private Reply answer(byte[] body) throws IOException {
      Reply reply;
      try {
        Pacer.sleep(catalog.limits.latency());
        injection.arrived();
        reply = apply(admit(body));
        injection.applied();
      } catch (Injection.ForeignReply e) {
        return e.reply();
      } catch (ServiceError e) {
        reply = error(e);
        for (Map.Entry<String, String> header : e.headers().entrySet()) {
          reply = reply.with(header.getKey(), header.getValue());
        }
      } catch (BadValueException e) {
        reply = error(new ServiceError(500, "DataStoreError", String.valueOf(e.getMessage())));
      } catch (RuntimeException | LinkageError e) {
        System.getLogger(Service.class.getName())
            .log(System.Logger.Level.ERROR, "Cannot serve " + request, e);
        reply = error(new ServiceError(500, "InternalServerError", "The emulator failed: " + e));
      }
      Instant now = catalog.clock.now().plus(catalog.behaviour.clockSkew());
      return reply.with("x-odps-request-id", requestId).with("Date", Xml.date(now));
    }

    private Call admit(byte[] body) {
      String user = Signatures.verify(catalog, exchange, route);
      Call call = new Call(exchange, route, body, user, injection);
      Access.check(catalog, call);
      if (call.has("quotaName") && !catalog.behaviour.hasQuotas()) {
        throw ServiceError.invalid("This deployment has no quotas: " + call.param("quotaName"));
      }
      if (!route.operation().uploadsRows()) {
        Signatures.verifyDigest(exchange, List.of(body));
      }
      if (route.operation().uploadsRows() || route.operation().downloadsRows()) {
        throttle.startTransfer();
        holdsSlot = true;
      }
      return call;
    }

    private void releaseSlot() {
      if (holdsSlot) {
        holdsSlot = false;
        throttle.endTransfer();
      }
    }

    private Reply error(ServiceError error) {
      if (route.isApi()) {
        return new Xml("Error")
            .add("Code", error.code())
            .add("Message", error.getMessage())
            .add("RequestId", requestId)
            // PyODPS discards an error that lacks this.
            .add("HostId", "emulator")
            .reply(error.status());
      }
      JsonObject json = new JsonObject();
      json.addProperty("Code", error.code());
      json.addProperty("Message", error.getMessage());
      return Reply.json(error.status(), json);
    }
  }
}
