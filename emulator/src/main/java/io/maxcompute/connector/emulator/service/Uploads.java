package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.http.Pacer;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Behaviour.OldSessions;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Rate;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.Format;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Upload sessions: blocks replace one another by id, and a commit publishes all that finished. */
final class Uploads {
  private static final int MAX_CONCURRENT_COMMITS = 32;

  private record Block(long count, long version, String fileName, Instant created) {}

  private static final class Upload {
    final String id;
    final Target target;
    final boolean overwrite;
    final Instant created;
    final Map<Long, Block> blocks = new TreeMap<>();
    final Map<Long, Rows> unpublished = new TreeMap<>();
    String status = "normal";

    Upload(Target target, boolean overwrite, Instant now) {
      this.id = Sessions.newId(now);
      this.target = target;
      this.overwrite = overwrite;
      this.created = now;
    }
  }

  private final Catalog catalog;
  private final Throttle throttle;
  private final Map<String, Upload> sessions = new HashMap<>();
  private final List<Table> committing = new ArrayList<>();

  Uploads(Catalog catalog, Throttle throttle) {
    this.catalog = catalog;
    this.throttle = throttle;
  }

  Reply create(Call call) {
    Target target =
        Target.of(catalog, call, table -> !table.isDelta() && table.clusterType.isEmpty());
    throttle.count(Rate.UPLOAD_SESSIONS, target.name());
    Upload upload = new Upload(target, call.isTrue("overwrite"), catalog.clock.now());
    sessions.put(upload.id, upload);
    return describe(call, upload);
  }

  Reply get(Call call) {
    return describe(call, find(call));
  }

  Reply write(Call call) throws IOException {
    Metrics metrics = new Metrics();
    Upload upload;
    long blockId = call.number("blockid", -1);
    synchronized (catalog) {
      upload = find(call);
      requireOpen(upload);
    }
    int blocks = catalog.limits.blocksPerSession();
    if (blockId < 0 || blockId >= blocks) {
      throw new ServiceError(
          400, "InvalidBlockID", "The block id " + blockId + " is not from 0 to " + (blocks - 1));
    }
    List<Field> columns = upload.target.columns();
    Format format = Sessions.format(catalog, call, columns);
    Codec codec = Codec.ofContent(call.header("content-encoding"), format);
    throttle.count(Rate.BLOCKS, upload.target.name());
    Rows rows = Sessions.receive(catalog, call, format, codec, columns);
    synchronized (catalog) {
      requireOpen(upload);
      Instant now = catalog.clock.now();
      String fileName = blockId + "_" + Sessions.newId(now);
      upload.blocks.put(
          blockId, new Block(rows.count(), call.number("block_version", 0), fileName, now));
      upload.unpublished.put(blockId, rows);
    }
    return Reply.empty(200).with(Metrics.HEADER, metrics.toJson());
  }

  Reply commit(Call call) throws IOException {
    Upload upload;
    synchronized (catalog) {
      upload = find(call);
      if (upload.status.equals("closed") && catalog.behaviour.secondCommitSucceeds()) {
        return describe(call, upload);
      }
      beginCommit(upload);
    }
    Target target = upload.target;
    try {
      Pacer.sleep(catalog.behaviour.commitDuration());
    } finally {
      synchronized (catalog) {
        committing.remove(target.table());
      }
    }
    synchronized (catalog) {
      upload.status = "critical";
      target.checkExists(catalog);
      // Whether an overwrite without blocks empties its target is not known, so here it does not.
      if (!upload.blocks.isEmpty()) {
        Rows rows = Rows.concat(upload.unpublished.values());
        // PyODPS truncates a transactional table before it overwrites one, so the old rows may
        // stay.
        boolean overwrite = upload.overwrite && !target.table().definition.isTransactional();
        target.table().write(target.partition(), rows, overwrite, catalog.clock.now());
      }
      upload.unpublished.clear();
      upload.status = "closed";
      return describe(call, upload);
    }
  }

  private void beginCommit(Upload upload) {
    requireOpen(upload);
    Table table = upload.target.table();
    int others = Collections.frequency(committing, table);
    if (others > 0
        && (catalog.behaviour.rejectOverlappingCommits() || table.definition.isTransactional())) {
      throw new ServiceError(
          500, "MetaTransactionFailed", "Another commit is under way on " + table.name());
    } else if (others >= MAX_CONCURRENT_COMMITS) {
      throw new ServiceError(429, "FlowExceeded", "Too many concurrent commits on " + table.name());
    }
    throttle.count(Rate.COMMITS, upload.target.name());
    committing.add(table);
    upload.status = "closing";
  }

  private Upload find(Call call) {
    Upload upload = sessions.get(call.param("uploadid"));
    OldSessions answer = catalog.behaviour.oldSessions();
    boolean old =
        upload != null && catalog.clock.now().isAfter(upload.created.plus(Sessions.LIFETIME));
    if (upload == null || (old && answer == OldSessions.FORGOTTEN)) {
      throw new ServiceError(404, "NoSuchUpload", "The specified upload session does not exist.");
    }
    upload.target.checkAddressedBy(call);
    if (old && !(answer == OldSessions.REMEMBERED && upload.status.equals("closed"))) {
      upload.status = "expired";
      upload.unpublished.clear();
    }
    return upload;
  }

  private static void requireOpen(Upload upload) {
    if (!upload.status.equals("normal")) {
      throw Sessions.conflict(upload.status);
    }
  }

  private Reply describe(Call call, Upload upload) {
    JsonObject json = new JsonObject();
    json.addProperty("UploadID", upload.id);
    json.addProperty("Status", upload.status);
    json.addProperty("IsOverwrite", upload.overwrite);
    json.addProperty("MaxFieldSize", catalog.limits.fieldSize());
    json.add("Schema", upload.target.schema());
    JsonArray blocks = new JsonArray();
    if (call.route().operation() == Operation.GET_UPLOAD
        && !call.param("getblockid").equals("false")) {
      upload.blocks.forEach((id, block) -> blocks.add(describe(id, block)));
      json.add("UploadedBlockList", blocks);
    }
    return Sessions.reply(catalog, call, upload.created, json);
  }

  private static JsonObject describe(long id, Block block) {
    JsonObject json = new JsonObject();
    json.addProperty("BlockID", id);
    json.addProperty("RecordCount", block.count);
    json.addProperty("Version", block.version);
    json.addProperty("FileName", block.fileName);
    json.addProperty("CreateTime", block.created.getEpochSecond());
    json.addProperty("Date", Xml.date(block.created));
    return json;
  }
}
