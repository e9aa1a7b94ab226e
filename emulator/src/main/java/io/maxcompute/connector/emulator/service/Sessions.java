package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.data.ValueRules;
import io.maxcompute.connector.emulator.http.Pacer;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Behaviour;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.Format;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** What Tunnel's sessions have in common. */
final class Sessions {
  static final Duration LIFETIME = Duration.ofHours(24);

  private static final DateTimeFormatter ID_TIME =
      DateTimeFormatter.ofPattern("yyyyMMddHHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Sessions() {}

  static String newId(Instant now) {
    return ID_TIME.format(now) + UUID.randomUUID().toString().replace("-", "").substring(14);
  }

  static ServiceError conflict(String status) {
    return new ServiceError(
        409,
        "StatusConflict",
        "You cannot complete the specified operation under the current status: " + status);
  }

  static Reply reply(Catalog catalog, Call call, Instant created, JsonObject json) {
    json.addProperty("Owner", call.user());
    json.addProperty("Initiated", Xml.date(created));
    if (catalog.behaviour.hasQuotas()) {
      json.addProperty("QuotaName", call.has("quotaName") ? call.param("quotaName") : "default");
    }
    Reply reply = Reply.json(200, json);
    return catalog.behaviour.dateTransform()
        ? reply.with("odps-tunnel-date-transform", "true")
        : reply;
  }

  static Format format(Catalog catalog, Call call, List<Field> columns) {
    Behaviour.Arrow support = catalog.behaviour.arrow();
    if (!call.has("arrow") || support == Behaviour.Arrow.IGNORED) {
      return Format.RECORD;
    } else if (support == Behaviour.Arrow.REFUSED) {
      throw new ServiceError(405, "MethodNotAllowed", "This deployment does not support Arrow");
    }
    for (Field column : columns) {
      if (column.type().contains(DataType::isWideDecimal)) {
        throw ServiceError.unsupported(column.type() + " in the Arrow format: " + column.name());
      }
    }
    return Format.ARROW;
  }

  /** Reads an upload and checks every value, but keeps only its bytes until somebody reads them. */
  static Rows receive(Catalog catalog, Call call, Format format, Codec codec, List<Field> columns)
      throws IOException {
    List<byte[]> body = receiveBody(catalog, call);
    ValueRules rules = catalog.valueRules();
    AtomicLong count = new AtomicLong();
    format.read(
        body,
        codec,
        columns,
        batch -> {
          rules.check(columns, batch);
          count.addAndGet(batch.rows());
        });
    return Rows.encoded(
        count.get(),
        count.get() == 0 ? 0 : body.stream().mapToLong(chunk -> chunk.length).sum(),
        () -> {
          List<Batch> batches = new ArrayList<>();
          format.read(body, codec, columns, batches::add);
          return batches;
        });
  }

  /** Reads an upload's body at the rate limit, and checks its digest. */
  static List<byte[]> receiveBody(Catalog catalog, Call call) throws IOException {
    List<byte[]> body =
        call.faults().receive(call.exchange().body(), new Pacer(catalog.limits.streamRate()));
    Signatures.verifyDigest(call.exchange(), body);
    return body;
  }

  /** Whether a request names the only slot, and that slot's server. */
  static boolean namesSlot(Call call) {
    return call.param("slotid").equals("0") && !call.header("odps-tunnel-routed-server").isEmpty();
  }

  /** The {@code host:port} of the one server that every slot is on. */
  static String server(Call call) {
    return call.authority() + (call.authority().contains(":") ? "" : ":80");
  }

  /** Where the columns in a list of names are; an empty list means all. */
  static List<Integer> positions(String names, List<Field> columns) {
    List<Integer> positions = new ArrayList<>();
    if (names.isEmpty()) {
      IntStream.range(0, columns.size()).forEach(positions::add);
      return positions;
    }
    for (String name : names.split(",", -1)) {
      int position = Field.indexOf(columns, name);
      if (position < 0 || positions.contains(position)) {
        throw new ServiceError(400, "InvalidColumnSpec", "Unknown or repeated column: " + name);
      }
      positions.add(position);
    }
    return positions;
  }
}
