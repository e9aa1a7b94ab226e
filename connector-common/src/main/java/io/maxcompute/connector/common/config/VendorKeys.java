package io.maxcompute.connector.common.config;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys of the vendor's connectors and clients, for telling their users what to write here. */
final class VendorKeys {
  private static final Map<Option<?>, List<String>> KEYS =
      Map.ofEntries(
          Map.entry(Options.ENDPOINT, List.of("odps.end.point")),
          Map.entry(Options.PROJECT, List.of("odps.project.name", "odps.project", "projectName")),
          Map.entry(Options.SCHEMA, List.of("schemaName")),
          Map.entry(Options.TABLE, List.of("table-name")),
          Map.entry(
              Options.ACCESS_KEY_ID, List.of("odps.access.id", "odps.access.key.id", "accessId")),
          Map.entry(
              Options.ACCESS_KEY_SECRET,
              List.of("odps.access.key", "odps.access.key.secret", "accessKey")),
          Map.entry(
              Options.SECURITY_TOKEN,
              List.of(
                  "odps.access.security.token",
                  "odps.security.token",
                  "odps.sts.token",
                  "stsToken")),
          Map.entry(Options.TUNNEL_ENDPOINT, List.of("odps.tunnel.end.point")),
          Map.entry(Options.SPLIT_SIZE, List.of("splitSizeInMB", "odps.input.split.size")),
          Map.entry(Options.DISCOVERY_INTERVAL, List.of("subscribeIntervalInSec")),
          Map.entry(Options.START_PARTITION, List.of("startPartition")),
          Map.entry(Options.BUFFER_SIZE, List.of("sink.buffer-flush.max-size", "batchSize")),
          Map.entry(Options.RETRY_TIMEOUT, List.of("sink.max-retries", "retryTimes")));

  private VendorKeys() {}

  static Optional<Option<?>> replacement(String key) {
    String folded = Spelling.fold(key);
    return KEYS.entrySet().stream()
        .filter(entry -> entry.getValue().stream().map(Spelling::fold).anyMatch(folded::equals))
        .<Option<?>>map(Map.Entry::getKey)
        .findAny();
  }
}
