package io.maxcompute.connector.common.config;

import java.net.URI;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Every option of the connector. */
public final class Options {
  /** Values of {@code tunnel.format}. */
  public enum Format {
    AUTO,
    ARROW,
    RECORD
  }

  /** Values of {@code scan.mode}. */
  public enum ScanMode {
    AUTO,
    TUNNEL,
    SQL,
    STORAGE
  }

  /** Values of {@code sink.mode}. */
  public enum SinkMode {
    AUTO,
    DIRECT,
    STAGED
  }

  /** What to do when going on would leave rows out. */
  public enum OnLoss {
    FAIL,
    SKIP
  }

  /** Values of {@code sink.delivery-guarantee}. */
  public enum Delivery {
    EXACTLY_ONCE,
    AT_LEAST_ONCE
  }

  /** Values of {@code scan.partition-ready}. */
  public enum Readiness {
    MARKER,
    QUIET
  }

  /** Keys under this prefix are MaxCompute SQL settings, passed through as they are. */
  public static final String SQL_PREFIX = "sql.";

  private static final List<Option<?>> DECLARED = new ArrayList<>();

  public static final Option<URI> ENDPOINT =
      declare("endpoint", Values::url, "The API endpoint, which ends in `/api`")
          .fromEnvironment("MAXCOMPUTE_ENDPOINT")
          .fromConfigFile("end_point");
  public static final Option<String> PROJECT =
      declare("project", Values::text, "The project that holds unqualified tables and runs SQL")
          .fromEnvironment("MAXCOMPUTE_PROJECT")
          .fromConfigFile("project_name");
  public static final Option<String> SCHEMA =
      declare("schema", Values::text, "The schema of tables named without one")
          .fromConfigFile("schema_name");
  public static final Option<String> TABLE =
      declare("table", Values::text, "`t`, `project.t` or `project.schema.t`");
  public static final Option<String> QUERY =
      declare("query", Values::text, "A SELECT to run in MaxCompute and read, instead of `table`");
  public static final Option<String> PARTITION =
      declare(
          "partition",
          Values::text,
          "`ds=20260101,region=cn`, or some of the keys. Reads also take `max_pt()` as a value or alone");

  public static final Option<String> ACCESS_KEY_ID =
      declare("access-key-id", Values::token, "The access key's id")
          .fromEnvironment("ALIBABA_CLOUD_ACCESS_KEY_ID")
          .fromConfigFile("access_id");
  public static final Option<String> ACCESS_KEY_SECRET =
      declare("access-key-secret", Values::token, "The access key's secret")
          .fromEnvironment("ALIBABA_CLOUD_ACCESS_KEY_SECRET")
          .fromConfigFile("access_key")
          .secret();
  public static final Option<String> SECURITY_TOKEN =
      declare("security-token", Values::token, "The token of a temporary key. It is not refreshed")
          .fromEnvironment("ALIBABA_CLOUD_SECURITY_TOKEN")
          .fromConfigFile("sts_token")
          .secret();
  public static final Option<String> CREDENTIALS_PROVIDER =
      declare(
          "credentials.provider",
          Values::text,
          "A refreshing provider: `chain`, `ecs-ram-role`, `oidc`, `profile`, `uri`, or a class name");
  public static final Option<String> CONFIG_FILE =
      declare("config-file", Values::text, "The path of an `odps_config.ini`");
  public static final Option<String> REGION =
      declare("region", Values::token, "A region id, which switches to V4 signatures")
          .fromConfigFile("region_id");

  public static final Option<URI> TUNNEL_ENDPOINT =
      declare(
              "tunnel.endpoint",
              Values::url,
              "The Tunnel endpoint. Without it, the service is asked")
          .fromConfigFile("tunnel_endpoint");
  public static final Option<String> TUNNEL_QUOTA =
      declare("tunnel.quota", Values::text, "An exclusive Tunnel resource group");
  public static final Option<Compression> COMPRESSION =
      declare(
              "tunnel.compression",
              Values.oneOf(Compression.class),
              "`lz4`, `zlib`, `snappy` or `none`")
          .byDefault("lz4");
  public static final Option<Format> FORMAT =
      declare(
              "tunnel.format",
              Values.oneOf(Format.class),
              "`arrow`, `record`, or `auto`: Arrow where the columns and the server allow it")
          .byDefault("auto");
  public static final Option<Duration> TIMEOUT =
      declare("tunnel.timeout", Values::positiveDuration, "The longest silence on a connection")
          .byDefault("5 min");
  public static final Option<Integer> MAX_BLOCKS =
      declare(
              "tunnel.max-blocks",
              Values.integer(1, 20_000),
              "The blocks that one upload session takes. Lower it for a server that takes fewer")
          .byDefault("20000");
  public static final Option<String> STORAGE_QUOTA =
      declare(
          "storage.quota",
          Values::text,
          "The Storage API's quota, such as `pay-as-you-go`. Without it, that API is never called");
  public static final Option<Duration> RETRY_TIMEOUT =
      declare(
              "retry.timeout",
              Values::duration,
              "The longest time to keep retrying without progress. The service's rate limits span 5 minutes")
          .byDefault("30 min");

  public static final Option<ScanMode> SCAN_MODE =
      declare(
              "scan.mode",
              Values.oneOf(ScanMode.class),
              "`tunnel`, which never reads through SQL; `sql` or `storage`, which are billed; or `auto`: the Storage API if it has a quota, else SQL where Tunnel cannot read or would wait for minutes")
          .byDefault("auto")
          .within(Scopes.READS);

  public static final Option<Long> MAX_BILLED_SIZE =
      declare(
              "scan.max-billed-size",
              Values::sizeOrZero,
              "The most stored bytes that `auto` reads by SQL only to save time. `0` turns that off")
          .byDefault("1GB")
          .within(Scopes.READS);

  public static final Option<Long> SPLIT_SIZE =
      declare("scan.split-size", Values::size, "The most estimated bytes in one split")
          .byDefault("256MB")
          .within(Scopes.READS);
  public static final Option<Integer> STREAMS =
      declare(
              "scan.streams",
              Values.integer(1, 16),
              "The most download requests in flight per task")
          .byDefault("8")
          .within(Scopes.READS);
  public static final Option<Duration> REOPEN_INTERVAL =
      declare(
              "scan.reopen-interval",
              Values::positiveDuration,
              "About how long one download request lasts, so that the service can rebalance")
          .byDefault("5 min")
          .within(Scopes.READS);
  public static final Option<Duration> DISCOVERY_INTERVAL =
      declare(
              "scan.discovery-interval",
              Values::positiveDuration,
              "How often a stream looks for new partitions. In Flink it makes the source unbounded")
          .within(Scopes.STREAM_READS);
  public static final Option<String> START_PARTITION =
      declare(
              "scan.start-partition",
              Values::text,
              "A stream leaves out the partitions that sort before these values. Give only the key of the date, as in `ds=20260105`")
          .within(Scopes.STREAM_READS);
  public static final Option<Readiness> PARTITION_READY =
      declare(
              "scan.partition-ready",
              Values.oneOf(Readiness.class),
              "When a stream reads a partition: `marker`, once `<value>.done` exists; `quiet`, then or after the quiet period")
          .byDefault("quiet")
          .within(Scopes.STREAM_READS);
  public static final Option<Duration> QUIET_PERIOD =
      declare(
              "scan.quiet-period",
              Values::duration,
              "How long a partition with rows must stay unchanged to count as ready")
          .byDefault("5 min")
          .within(Scopes.STREAM_READS);
  public static final Option<OnLoss> LATE_ROWS =
      declare(
              "scan.late-rows",
              Values.oneOf(OnLoss.class),
              "When a partition changes after a stream read it: `fail`, or `skip` with a warning")
          .byDefault("fail")
          .within(Scopes.STREAM_READS);
  public static final Option<Integer> MAX_PARTITIONS_PER_TRIGGER =
      declare(
              "scan.max-partitions-per-trigger",
              Values.integer(1, 60_000),
              "The most partitions in one Spark micro-batch. Under a watermark, those of one date go together all the same")
          .within(Scopes.SPARK_TRIGGERS);

  public static final Option<SinkMode> SINK_MODE =
      declare(
              "sink.mode",
              Values.oneOf(SinkMode.class),
              "`direct`, `staged`, or `auto`: direct when one session holds the write")
          .byDefault("auto")
          .within(Scopes.WRITES)
          .within(Scopes.STAGEABLE_WRITES);
  public static final Option<Integer> SINK_STREAMS =
      declare("sink.streams", Values.integer(1, 16), "The most upload requests in flight per task")
          .byDefault("4")
          .within(Scopes.WRITES)
          .within(Scopes.WRITES_WITH_TASKS);

  public static final Option<Boolean> REBALANCE =
      declare(
              "sink.rebalance",
              Values::bool,
              "In a Spark batch write, shuffle the rows into blocks of a good size")
          .byDefault("false")
          .within(Scopes.SPARK_BATCH_WRITES);

  public static final Option<Long> BUFFER_SIZE =
      declare(
              "sink.buffer-size",
              Values::size,
              "The memory of one writer, over all its partitions. The rest goes to local disk")
          .byDefault("32MB")
          .within(Scopes.WRITES);
  public static final Option<OnLoss> UNKNOWN_SESSION =
      declare(
              "sink.unknown-session",
              Values.oneOf(OnLoss.class),
              "For a session that expired or was forgotten, in the state that a job starts from: `fail`, or `skip` with a warning")
          .byDefault("fail")
          .within(Scopes.RESTORING_STREAMS);
  public static final Option<Boolean> DONE_MARKER =
      declare(
              "sink.done-marker",
              Values::bool,
              "Add the partition `<value>.done` for each one written: after a batch write, or in a stream when its time is over")
          .byDefault("false")
          .within(Scopes.MARKING_WRITES)
          .within(Scopes.WRITES);

  public static final Option<Duration> PARTITION_COMMIT_DELAY =
      declare(
              "sink.partition-commit.delay",
              Values::duration,
              "How far past a partition's time the watermark must be for its done marker, such as `1 d` for daily partitions")
          .within(Scopes.MARKING_STREAMS);
  public static final Option<ZoneId> WATERMARK_ZONE =
      declare(
              "sink.partition-commit.watermark-time-zone",
              Values::zone,
              "The zone of a partition's time. Set it to the session's if the watermark is on a TIMESTAMP_LTZ")
          .byDefault("UTC")
          .within(Scopes.MARKING_STREAMS);
  public static final Option<String> TIMESTAMP_PATTERN =
      declare(
              "partition.time-extractor.timestamp-pattern",
              Values::text,
              "A partition's time from its keys, such as `$ds $hh:00:00`. Without it, the first key")
          .within(Scopes.MARKING_STREAMS);
  public static final Option<String> TIMESTAMP_FORMATTER =
      declare(
              "partition.time-extractor.timestamp-formatter",
              Values::timeFormat,
              "The format of that time. Without it, `yyyy-MM-dd` or `yyyyMMdd`, with or without `HH:mm:ss`")
          .within(Scopes.MARKING_STREAMS);
  public static final Option<String> NULL_PARTITION =
      declare(
              "sink.null-partition",
              Values::text,
              "The partition value that stands for NULL and the empty string. Without it they are refused")
          .within(Scopes.WRITES_OF_NULL_KEYS);
  public static final Option<Delivery> DELIVERY_GUARANTEE =
      declare(
              "sink.delivery-guarantee",
              Values.oneOf(Delivery.class),
              "`exactly-once`, or `at-least-once` by stream upload, whose rows show within seconds")
          .byDefault("exactly-once")
          .within(Scopes.STREAM_APPENDS);
  public static final Option<String> DELETE_COLUMN =
      declare(
              "sink.delete-column",
              Values::text,
              "In a Spark write to a Delta table, a BOOLEAN column that marks the rows to delete")
          .within(Scopes.SPARK_UPSERTS);

  public static final Option<String> SEQUENCE_COLUMN =
      declare(
              "sink.sequence-column",
              Values::text,
              "Among the changes to one key of a Delta table in one commit, the one with this column's greatest value wins")
          .within(Scopes.KEYED_WRITES)
          .within(Scopes.KEYED_OVERWRITES_ONLY_IN_SPARK);

  public static final Option<String> VERSION_AS_OF =
      declare("versionAsOf", Values::text, "The version of a Delta table to read")
          .within(Scopes.OLD_VERSIONS);
  public static final Option<String> TIMESTAMP_AS_OF =
      declare(
              "timestampAsOf",
              Values::text,
              "The time as of which to read a Delta table: `2026-01-31 08:00:00`, in the engine's zone unless it names one")
          .within(Scopes.OLD_VERSIONS);
  public static final Option<Boolean> MERGE_SCHEMA =
      declare(
              "mergeSchema",
              Values::bool,
              "In Spark's `save` and `writeStream`, first add the columns that the table lacks")
          .byDefault("false")
          .within(Scopes.DATAFRAME_WRITES);

  private Options() {}

  public static List<Option<?>> all() {
    return Collections.unmodifiableList(DECLARED);
  }

  /** Finds an option by any spelling of its key: case, '-', '_' and '.' do not count. */
  public static Optional<Option<?>> find(String key) {
    String folded = Spelling.fold(key);
    return DECLARED.stream().filter(option -> Spelling.fold(option.key()).equals(folded)).findAny();
  }

  /** Whether the value of this key must stay out of logs, plans and stored properties. */
  public static boolean isSecret(String key) {
    return find(key).or(() -> VendorKeys.replacement(key)).map(Option::isSecret).orElse(false);
  }

  private static <T> Option<T> declare(String key, Function<String, T> parser, String description) {
    Option<T> option = new Option<>(key, parser, description);
    DECLARED.add(option);
    return option;
  }
}
