package io.maxcompute.connector.common.service;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Json;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.http.Xml;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lists and describes partitions. */
public final class Partitions {
  /**
   * A listed partition.
   *
   * @param modifiedSecond when its rows last changed, in seconds since the epoch
   * @param unchangedFor how long ago that was, by the service's clock
   * @param size empty where the listing does not give it
   */
  public record Entry(
      PartitionSpec spec, long modifiedSecond, Duration unchangedFor, Optional<StoredSize> size) {
    /**
     * Change times are whole seconds, so until its second is over a partition can change again and
     * keep its time.
     */
    public boolean isSettled() {
      return unchangedFor.toSeconds() >= 1;
    }
  }

  /**
   * Long enough for the current second to end. It limits the wait if clocks disagree or a partition
   * keeps changing.
   */
  private static final Duration SETTLING_TIME = Duration.ofMillis(1500);

  /** A request cannot escape the other characters. */
  private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w:$#.!@-]+( [\\w:$#.!@-]+)*");

  private final ServiceClient http;

  Partitions(ServiceClient http) {
    this.http = http;
  }

  /** The partitions that have every value of {@code selection}, without the done markers. */
  public List<PartitionSpec> list(TableInfo table, PartitionSpec selection) {
    List<Entry> entries = entries(table, selection);
    Set<PartitionSpec> markers = doneMarkers(table, entries);
    return entries.stream().map(Entry::spec).filter(spec -> !markers.contains(spec)).toList();
  }

  /**
   * The entries that are done markers. A partition that has rows is data, whatever its name.
   *
   * <p>If the partition that it would mark exists, a stored size of zero is enough. Counting each
   * marker's rows would use half of the table's download sessions.
   */
  public Set<PartitionSpec> doneMarkers(TableInfo table, List<Entry> entries) {
    List<Entry> named = entries.stream().filter(entry -> entry.spec().hasMarkerName()).toList();
    if (named.isEmpty()) {
      return Set.of();
    }
    Set<PartitionSpec> expected =
        entries.stream().map(entry -> entry.spec().doneMarker()).collect(Collectors.toSet());
    return Threads.lookUpEach(
            named,
            entry ->
                Optional.of(entry.spec())
                    .filter(spec -> isEmpty(table, entry, expected.contains(spec))))
        .stream()
        .flatMap(Optional::stream)
        .collect(Collectors.toSet());
  }

  private boolean isEmpty(TableInfo table, Entry entry, boolean trustSize) {
    TablePartition partition = new TablePartition(table.id(), entry.spec());
    StoredSize size = entry.size().or(() -> size(partition)).orElse(new StoredSize(0, 0));
    if (size.rows() > 0 || table.kind() == TableInfo.Kind.EXTERNAL) {
      return false;
    }
    if (!table.kind().isDownloadable()) {
      return size.bytes() <= 0;
    }
    return (trustSize && size.bytes() <= 0) || new Downloads(http).open(partition).rows() == 0;
  }

  /**
   * Lists once the change times of the {@code watched} entries have settled, so that any later
   * change of them shows as a later time.
   */
  public List<Entry> settledEntries(
      TableInfo table, PartitionSpec selection, Predicate<Entry> watched) {
    long deadline = System.nanoTime() + SETTLING_TIME.toNanos();
    List<Entry> entries = entries(table, selection);
    Backoff waits = http.backoff();
    while (entries.stream().anyMatch(entry -> !entry.isSettled() && watched.test(entry))
        && System.nanoTime() - deadline < 0) {
      waits.poll("list the partitions of " + table.id());
      entries = entries(table, selection);
    }
    return entries;
  }

  /**
   * All partitions that have every value of {@code selection}, done markers included. Values for
   * the leading keys narrow the listing on the server.
   */
  public List<Entry> entries(TableInfo table, PartitionSpec selection) {
    PartitionSpec leading = comparableAsText(table, selection);
    boolean narrow = !leading.isEmpty();
    Call call =
        Call.api("list the partitions of " + table.id(), "GET", table.id())
            .flag("partitions")
            .param("maxitems", 1000)
            .paramIfPresent("partition", narrow ? leading.toQuoted() : null);
    try {
      return Paging.all(http, call, "Partition", Partitions::entry).stream()
          .filter(entry -> table.matches(entry.spec(), selection))
          .toList();
    } catch (ServiceException e) {
      if (narrow && e.hasCode("NoSuchPartition") && !call.hasParam("marker")) {
        return List.of();
      }
      throw e;
    }
  }

  /** The stored sizes of these partitions, from one listing where that gives them. */
  public Map<PartitionSpec, StoredSize> sizes(TableInfo table, List<PartitionSpec> partitions) {
    PartitionSpec shared = PartitionSpec.NONE;
    for (Column key : table.partitionColumns()) {
      List<String> values =
          partitions.stream().map(spec -> spec.value(key.name())).distinct().limit(2).toList();
      shared = values.size() == 1 ? shared.with(key.name(), values.get(0)) : shared;
    }
    Map<PartitionSpec, StoredSize> sizes = new ConcurrentHashMap<>();
    entries(table, shared)
        .forEach(entry -> entry.size().ifPresent(size -> sizes.put(entry.spec(), size)));
    sizes.keySet().retainAll(new HashSet<>(partitions));
    List<PartitionSpec> unlisted =
        partitions.stream().filter(spec -> !sizes.containsKey(spec)).toList();
    List<StoredSize> described =
        Threads.lookUpEach(
            unlisted,
            spec -> size(new TablePartition(table.id(), spec)).orElse(new StoredSize(0, 0)));
    for (int i = 0; i < unlisted.size(); i++) {
      sizes.put(unlisted.get(i), described.get(i));
    }
    return sizes;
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

  /**
   * The leading values that can narrow a listing. The server compares them as text, so each must
   * have only one spelling.
   */
  private static PartitionSpec comparableAsText(TableInfo table, PartitionSpec selection) {
    PartitionSpec leading = PartitionSpec.NONE;
    for (Column key : table.partitionColumns()) {
      String value = selection.get(key.name());
      if (value == null
          || PartitionValues.hasSeveralSpellings(key)
          || !PLAIN_VALUE.matcher(value).matches()) {
        break;
      }
      leading = leading.with(key.name(), value);
    }
    return leading;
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
    String bytes = partition.text("PartitionSize");
    String rows = partition.text("PartitionRecordCount");
    return new Entry(
        PartitionSpec.of(values),
        second,
        Duration.between(Instant.ofEpochSecond(second), reply.serverTime()),
        bytes.isEmpty()
            ? Optional.empty()
            : Optional.of(
                new StoredSize(Long.parseLong(bytes), rows.isEmpty() ? -1 : Long.parseLong(rows))));
  }
}
