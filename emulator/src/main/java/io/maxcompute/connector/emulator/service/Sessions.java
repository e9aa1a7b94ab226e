package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Behaviour;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.wire.Format;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/** What upload and download sessions have in common. */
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
    } else if (!call.route().instance().isEmpty()) {
      throw ServiceError.unsupported("instance results in the Arrow format");
    }
    for (Field column : columns) {
      if (column.type().contains(DataType::isWideDecimal)) {
        throw ServiceError.unsupported(column.type() + " in the Arrow format: " + column.name());
      }
    }
    return Format.ARROW;
  }
}
