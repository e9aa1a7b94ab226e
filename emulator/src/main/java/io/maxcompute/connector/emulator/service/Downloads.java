package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Relation;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.Rate;
import io.maxcompute.connector.emulator.wire.Codec;
import io.maxcompute.connector.emulator.wire.Format;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Download sessions on tables, partitions and the results of queries. */
final class Downloads {
  private static final Pattern ROW_RANGE = Pattern.compile("\\((\\d{1,19}), ?(\\d{1,19})\\)");
  private static final long MIN_RAW_SIZE = 1 << 20;

  /** Where a session's rows are. */
  private interface Source {
    void checkAddressedBy(Call call);

    /** The rows, of which the session's are the first. */
    Rows open(Call call);

    /** Equal for two sessions only if they have the same rows. */
    Object identity();
  }

  private static final class Download {
    final String id;
    final Instant created;
    final Source source;
    final List<Field> columns;
    final JsonObject schema;
    final long count;
    int initiatingPolls;
    boolean closed;

    Download(Instant now, Source source, List<Field> columns, JsonObject schema, long count) {
      this.id = Sessions.newId(now);
      this.created = now;
      this.source = source;
      this.columns = columns;
      this.schema = schema;
      this.count = count;
    }
  }

  private record TableSource(Catalog catalog, Target target, long version, long generation)
      implements Source {
    @Override
    public void checkAddressedBy(Call call) {
      target.checkAddressedBy(call);
    }

    @Override
    public Rows open(Call call) {
      target.checkExists(catalog);
      if (target.partition().generation() != generation
          || (target.table().version() != version && !call.isTrue("disable_modified_check"))) {
        throw target.modified();
      }
      return target.partition().rows();
    }

    @Override
    public Object identity() {
      return List.of(target.table().id, target.partition().values, version);
    }
  }

  private record ResultSource(String instance, Rows rows) implements Source {
    @Override
    public void checkAddressedBy(Call call) {
      if (!instance.equals(call.route().instance())) {
        throw new ServiceError(
            400, "InvalidResourceSpec", "The instance differs from the session's");
      }
    }

    @Override
    public Rows open(Call call) {
      return rows;
    }

    @Override
    public Object identity() {
      return instance;
    }
  }

  private final Catalog catalog;
  private final Throttle throttle;
  private final Instances instances;
  private final ResponseCache cache;
  private final Map<String, Download> sessions = new HashMap<>();

  Downloads(Catalog catalog, Throttle throttle, Instances instances, ResponseCache cache) {
    this.catalog = catalog;
    this.throttle = throttle;
    this.instances = instances;
    this.cache = cache;
  }

  Reply create(Call call) {
    Download download = call.route().table().isEmpty() ? ofResult(call) : ofTable(call);
    download.initiatingPolls = call.isTrue("asyncmode") ? catalog.behaviour.initiatingPolls() : 0;
    sessions.put(download.id, download);
    return describe(call, download, status(download));
  }

  Reply get(Call call) {
    Download download = find(call);
    download.initiatingPolls = Math.max(0, download.initiatingPolls - 1);
    return describe(call, download, status(download));
  }

  Reply complete(Call call) {
    Download download = find(call);
    download.closed = true;
    return describe(call, download, status(download));
  }

  Reply read(Call call) {
    Download download = find(call);
    if (!status(download).equals("normal")) {
      throw Sessions.conflict(status(download));
    }
    Matcher range = ROW_RANGE.matcher(call.param("rowrange"));
    if (!range.matches() || new BigInteger(range.group(2)).signum() == 0) {
      throw new ServiceError(400, "InvalidRowRange", "The specified row range is not valid.");
    }
    BigInteger total = BigInteger.valueOf(download.count);
    BigInteger start = new BigInteger(range.group(1));
    long from = start.min(total).longValue();
    long to = start.add(new BigInteger(range.group(2))).min(total).longValue();
    long rawSize = call.number("raw_size", 0);
    if (rawSize != 0 && rawSize < MIN_RAW_SIZE) {
      throw ServiceError.invalid("raw_size must be at least 1 MB");
    }
    List<Integer> positions = Sessions.positions(call.param("columns"), download.columns);
    Format format =
        Sessions.format(catalog, call, positions.stream().map(download.columns::get).toList());
    if (format == Format.ARROW) {
      // The service's column order is unknown. The table's order is used, to catch a client that
      // expects its own.
      Collections.sort(positions);
    }
    Codec codec = Codec.accepted(call.header("accept-encoding"), format);
    RangeRead read =
        new RangeRead(
            from,
            to,
            download.columns,
            positions,
            format,
            codec,
            rawSize,
            download.source instanceof ResultSource,
            Metrics.areUnderstood(call));
    Rows rows = download.source.open(call);
    Reply.Body body = out -> read.write(rows, call.faults(), out);
    boolean cacheable = call.faults().nextRow() == Long.MAX_VALUE && read.isCostly();
    Reply reply =
        Reply.stream(
            cacheable ? cache.through(List.of(download.source.identity(), read), body) : body);
    return codec == Codec.NONE ? reply : reply.with("Content-Encoding", codec.header());
  }

  private Download ofTable(Call call) {
    boolean refuse = catalog.behaviour.refuseTransactionalDownloads();
    Target target =
        Target.of(catalog, call, table -> refuse ? !table.isTransactional() : !table.isDelta());
    throttle.count(Rate.DOWNLOAD_SESSIONS, target.name());
    Partition partition = target.partition();
    Source source =
        new TableSource(catalog, target, target.table().version(), partition.generation());
    return new Download(
        catalog.clock.now(), source, target.columns(), target.schema(), partition.rows().count());
  }

  private Download ofResult(Call call) {
    SqlInstance instance = instances.find(call);
    Relation result = instance.outcome.rows();
    boolean limited = call.has("instance_tunnel_limit_enabled");
    if (instance.isRunning()) {
      throw new ServiceError(400, "InstanceNotTerminate", "The instance has not terminated");
    } else if (instance.status != SqlInstance.Status.Success) {
      throw new ServiceError(400, "TaskFailed", "The instance's task did not succeed");
    } else if (result == null) {
      throw new ServiceError(400, "InstanceTypeNotSupported", "Non select query not supported.");
    } else if (!limited && catalog.project(call.route().project()).dataProtection) {
      throw new ServiceError(
          403, "NoPermission", "The project is protected: data protection forbids this download");
    } else if (!limited && !instance.session.user().equals(call.user())) {
      throw new ServiceError(
          403, "NoPermission", "Only its owner may download an instance's result");
    }
    throttle.count(Rate.INSTANCE_DOWNLOAD_SESSIONS, call.route().project());
    return new Download(
        catalog.clock.now(),
        new ResultSource(instance.id, result.rows()),
        result.fields(),
        TableJson.tunnelSchema(result.fields(), List.of()),
        Math.min(result.rows().count(), limited ? Instances.MAX_LIMITED_ROWS : Long.MAX_VALUE));
  }

  private Download find(Call call) {
    Download download = sessions.get(call.param("downloadid"));
    if (download == null) {
      throw new ServiceError(
          404, "NoSuchDownload", "The specified download session does not exist.");
    }
    download.source.checkAddressedBy(call);
    return download;
  }

  private String status(Download download) {
    if (catalog.clock.now().isAfter(download.created.plus(Sessions.LIFETIME))) {
      return "expired";
    }
    return download.closed ? "closed" : download.initiatingPolls > 0 ? "initiating" : "normal";
  }

  private Reply describe(Call call, Download download, String status) {
    JsonObject json = new JsonObject();
    json.addProperty("DownloadID", download.id);
    json.addProperty("Status", status);
    json.addProperty("RecordCount", status.equals("initiating") ? 0 : download.count);
    json.addProperty("SupportReadByRawSize", true);
    json.add("Schema", download.schema);
    return Sessions.reply(catalog, call, download.created, json);
  }
}
