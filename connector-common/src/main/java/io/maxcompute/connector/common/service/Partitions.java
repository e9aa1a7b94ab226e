package io.maxcompute.connector.common.service;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Xml;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lists and describes partitions. */
public final class Partitions {
  /**
   * A listed partition.
   *
   * @param modifiedSecond when its rows last changed, in seconds since the epoch
   * @param unchangedFor how long ago that was, by the service's clock
   */
  public record Entry(PartitionSpec spec, long modifiedSecond, Duration unchangedFor) {}

  private final ServiceClient http;

  Partitions(ServiceClient http) {
    this.http = http;
  }

  /** The partitions that have every value of {@code selection}. */
  public List<PartitionSpec> list(TableInfo table, PartitionSpec selection) {
    return entries(table, selection).stream().map(Entry::spec).toList();
  }

  /** Values for the leading keys narrow the listing on the server. */
  public List<Entry> entries(TableInfo table, PartitionSpec selection) {
    PartitionSpec leading = table.leadingKeys(selection);
    // The request cannot escape these, so such a value is compared here only.
    boolean narrow =
        !leading.isEmpty()
            && leading.values().values().stream()
                .allMatch(v -> v.matches("[\\w:$#.!@-]+( [\\w:$#.!@-]+)*"));
    Call call =
        Call.api("list the partitions of " + table.id(), "GET", table.id())
            .flag("partitions")
            .param("maxitems", 1000)
            .paramIfPresent("partition", narrow ? leading.toQuoted() : null);
    try {
      return Paging.all(http, call, "Partition", Partitions::entry).stream()
          .filter(entry -> entry.spec().matches(selection))
          .toList();
    } catch (ServiceException e) {
      if (narrow && e.hasCode("NoSuchPartition") && !call.hasParam("marker")) {
        return List.of();
      }
      throw e;
    }
  }

  public boolean exists(TablePartition partition) {
    return size(partition).isPresent();
  }

  /** Empty when there is no such partition. */
  public Optional<StoredSize> size(TablePartition partition) {
    Call call =
        Call.api("describe " + partition, "GET", partition.table())
            .param("partition", partition.partition().toQuoted());
    try {
      return Optional.of(http.send(call, reply -> size(reply.xml())));
    } catch (ServiceException e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Whether the partition holds rows. A failed or unfinished write leaves an empty one. */
  public boolean hasRows(TableInfo table, PartitionSpec spec) {
    TablePartition partition = new TablePartition(table.id(), spec);
    StoredSize size = size(partition).orElse(new StoredSize(0, 0));
    if (table.kind() == TableInfo.Kind.EXTERNAL || size.rows() > 0) {
      return true;
    }
    // Files without a row count may be an empty block, or statistics that lag.
    return size.bytes() > 0
        && (!table.kind().isDownloadable() || new Downloads(http).open(partition).rows() > 0);
  }

  private static StoredSize size(Xml partition) {
    JsonObject meta = JsonParser.parseString(partition.text("Schema")).getAsJsonObject();
    return new StoredSize(
        Json.number(meta, "partitionSize", 0), Json.number(meta, "partitionRecordNum", -1));
  }

  private static Entry entry(Xml partition, Reply reply) {
    Map<String, String> values = new LinkedHashMap<>();
    partition
        .children("Column")
        .forEach(c -> values.put(c.attribute("Name"), c.attribute("Value")));
    String modified = partition.text("LastModifiedTime");
    long second = modified.isEmpty() ? 0 : Long.parseLong(modified);
    return new Entry(
        PartitionSpec.of(values),
        second,
        Duration.between(Instant.ofEpochSecond(second), reply.serverTime()));
  }
}
