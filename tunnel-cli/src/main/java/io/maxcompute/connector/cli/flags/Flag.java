package io.maxcompute.connector.cli.flags;

import java.util.List;
import java.util.stream.Stream;

/** Every flag. A long name takes one dash or two; the first is also its key in history. */
public enum Flag {
  FIELD_DELIMITER(
      "fd",
      "field-delimiter delimiter",
      "TEXT",
      Scope.TRANSFERS,
      "Between fields; \\t, \\r, \\n and \\uXXXX are understood (a comma, or what a header shows; a tab in the text format)"),
  RECORD_DELIMITER(
      "rd",
      "record-delimiter linesep",
      "TEXT",
      Scope.TRANSFERS,
      "After each record (LF, CRLF and CR are all read; LF is written)"),
  CSV_FORMAT(
      "cf",
      "csv-format",
      Flag.SWITCH,
      Scope.TRANSFERS,
      "true: quotes and commas; false: no quotes at all (quotes where needed)"),
  FORMAT(
      "",
      "format",
      "csv|text",
      Scope.TRANSFERS,
      "Comma and quotes, or tab and backslash escapes (csv)"),
  QUOTE("", "quote", "CHAR", Scope.TRANSFERS, "CSV's quote (\")"),
  ESCAPE("", "escape", "CHAR", Scope.TRANSFERS, "What precedes a quote inside quotes (the quote)"),
  NULL_INDICATOR(
      "ni",
      "null-indicator nullmarker",
      "TEXT",
      Scope.TRANSFERS,
      "Stands for NULL (empty; \\N in the text format)"),
  CHARSET(
      "c",
      "charset",
      "NAME",
      Scope.TRANSFERS,
      "The files' encoding; 'ignore' passes bytes through (UTF-8)"),
  HEADER(
      "h",
      "header",
      Flag.SWITCH,
      Scope.TRANSFERS,
      "Each file starts with the columns' names (false)"),
  DATE_PATTERN(
      "dfp",
      "date-format-pattern",
      "PATTERN",
      Scope.TRANSFERS,
      "A java.time pattern for times (yyyy-MM-dd HH:mm:ss and any decimals)"),
  TIME_ZONE(
      "tz",
      "time-zone",
      "ZONE",
      Scope.TRANSFERS,
      "The zone of DATETIME and TIMESTAMP text (this machine's)"),
  BINARY_FORMAT(
      "", "binary-format", "raw|hex|base64", Scope.TRANSFERS, "How BINARY is spelled (raw)"),
  COMPRESS(
      "cp",
      "compress",
      "VALUE",
      Scope.TRANSFERS,
      "true or false: on the wire (true). For unload's files: NONE, GZIP or GZIP_STREAM, the last two also with _FAST, _MORE or _BEST (NONE)"),
  THREADS(
      "t",
      "threads",
      "N",
      "upload download unload",
      "Transfers at once (4 to 8). A download with N above 1 writes N files. An append to a Delta table ignores it"),
  TIME("", "time", Flag.SWITCH, Scope.TRANSFERS, "Add the time spent to progress lines (false)"),
  BLOCK_SIZE(
      "bs",
      "block-size",
      "MiB",
      Scope.LOADS,
      "Input per block; a unit may be given (100, less for small inputs)"),
  DISCARD_BAD(
      "dbr",
      "discard-bad-records",
      Flag.SWITCH,
      Scope.LOADS,
      "Leave out bad records and keep them for 'show bad' (false)"),
  MAX_BAD(
      "mbr", "max-bad-records", "N", Scope.LOADS, "The most bad records in the whole run (1000)"),
  STRICT_SCHEMA(
      "ss",
      "strict-schema",
      Flag.SWITCH,
      Scope.LOADS,
      "false: missing fields are NULL and further ones are dropped (true)"),
  CREATE_PARTITION(
      "acp",
      "auto-create-partition",
      Flag.SWITCH,
      Scope.LOADS,
      "Create a missing partition (false)"),
  SKIP_LINES(
      "",
      "skip-lines",
      "N",
      Scope.LOADS,
      "Lines to pass over at the top of each file (none, or the title above a header)"),
  SKIP_EMPTY(
      "",
      "skip-empty",
      Flag.SWITCH,
      Scope.LOADS,
      "Lines without any value: true passes over them, false loads them as rows (refused)"),
  SKIP_TOTALS(
      "",
      "skip-totals",
      Flag.SWITCH,
      Scope.LOADS,
      "A file's last row, if it starts with 'Total': true passes over it, false loads it (refused)"),
  SKIP_FOOTNOTES(
      "",
      "skip-footnotes",
      Flag.SWITCH,
      Scope.LOADS,
      "Notes below the data, such as 'Source: ...': true passes over them, false loads them (refused)"),
  SKIP_HEADERS(
      "",
      "skip-headers",
      Flag.SWITCH,
      Scope.LOADS,
      "A header that recurs: true passes over it, false loads it (passed over, or refused if it could be a row)"),
  SKIP_EXTRA_COLUMNS(
      "",
      "skip-extra-columns",
      Flag.SWITCH,
      Scope.LOADS,
      "Leave out what a header or a key=value folder names and the table lacks (false)"),
  DECIMAL_SEPARATOR(
      "",
      "decimal-separator",
      ".|,",
      Scope.LOADS,
      "What precedes decimals, in numbers that may also have thousands separators (as the file's first numbers show)"),
  EXACT_EXPONENTS(
      "",
      "exact-exponents",
      Flag.SWITCH,
      Scope.LOADS,
      "Take 1E5 as exactly 100000 for an integer or a DECIMAL, and give no notice of 3.91E+16 in text (false)"),
  SKIP_SPACES(
      "",
      "skip-spaces",
      Flag.SWITCH,
      Scope.LOADS,
      "Drop the spaces that an unquoted field starts with (where the header has them too)"),
  QUOTED_NULL(
      "",
      "quoted-null",
      Flag.SWITCH,
      Scope.LOADS,
      "Whether the null marker is NULL inside quotes too (false; needed where every field is quoted)"),
  SCAN("s", "scan", "true|false|only", "upload", "Check all input before sending any (true)"),
  OVERWRITE(
      "ow",
      "overwrite",
      Flag.SWITCH,
      "upload",
      "Replace the rows of the table or partition (false)"),
  ALLOW_EMPTY(
      "",
      "allow-empty",
      Flag.SWITCH,
      "upload",
      "Let -ow true empty the table or partition when the input has no record (false)"),
  LIMIT("", "limit", "N", Scope.EXPORTS, "The most rows, over all partitions"),
  COLUMN_NAMES("cn", "columns-name", "A,B", Scope.EXPORTS, "The columns to write, in this order"),
  COLUMN_INDEXES("ci", "columns-index", "0,1", Scope.EXPORTS, "The same by position, from 0"),
  EXPONENTIAL(
      "e",
      "exponential",
      Flag.SWITCH,
      Scope.EXPORTS,
      "Print DOUBLE as Java does, such as 1.0E10 (false)"),
  WITH_PARTITION(
      "wp",
      "with-partition",
      Flag.SWITCH,
      Scope.EXPORTS,
      "End each row with its partition values (false; unload adds those that the argument leaves open)"),
  QUERY("", "query", "SQL", "unload", "A SELECT to run and export"),
  FILE_PREFIX(
      "",
      "file-prefix",
      "TEXT",
      "upload upsert unload",
      "The start of the files' names (unload). On upload it chooses among a folder's files"),
  FILE_EXTENSION(
      "",
      "file-extension",
      "TEXT",
      "upload upsert unload",
      "The end of the files' names (csv, txt or gz). On upload it chooses likewise"),
  MAX_FILE_SIZE(
      "", "max-file-size", "SIZE", "unload", "A whole number with a unit, at least 5MiB (100MiB)"),
  PARALLEL(
      "",
      "parallel",
      Flag.SWITCH,
      "unload",
      "Let several workers write an ordered result, each in order (false)"),
  FORCE(
      "f",
      "force",
      Flag.SWITCH,
      "resume",
      "Start over if the files have changed, or a download's session has ended"),
  NUMBER("n", "number", "N", "show", "The sessions to list (20)"),
  SESSION_DIR(
      "sd", "session-dir", "FOLDER", Scope.ALL, "Where history is kept (~/.maxcompute/tunnel)"),
  TUNNEL_ENDPOINT(
      "te",
      "tunnel_endpoint tunnel-endpoint",
      "URL",
      Scope.ALL,
      "The Tunnel endpoint (discovered)"),
  QUOTA("qn", "quota_name quota-name", "NAME", Scope.ALL, "An exclusive Tunnel resource group"),
  CONFIG("", "config", "FILE", Scope.ALL, "An odps_config.ini"),
  ENDPOINT("", "endpoint", "URL", Scope.ALL, "The API endpoint (MAXCOMPUTE_ENDPOINT)"),
  PROJECT("", "project", "NAME", Scope.ALL, "The project (MAXCOMPUTE_PROJECT)"),
  ACCESS_ID("u", "access-id", "ID", Scope.ALL, "The access key's id (ALIBABA_CLOUD_ACCESS_KEY_ID)"),
  ACCESS_KEY(
      "p",
      "access-key",
      "SECRET",
      Scope.ALL,
      "The access key's secret (ALIBABA_CLOUD_ACCESS_KEY_SECRET)"),
  STS_TOKEN(
      "",
      "sts-token",
      "TOKEN",
      Scope.ALL,
      "The token of a temporary key (ALIBABA_CLOUD_SECURITY_TOKEN)"),
  OPTION(
      "o",
      "option",
      "KEY=VALUE",
      Scope.ALL,
      "Any option of the connector, such as retry.timeout=5min; may be repeated");

  static final String SWITCH = "true|false";

  private static final class Scope {
    static final String LOADS = "upload upsert";
    static final String EXPORTS = "download unload";
    static final String TRANSFERS = LOADS + " " + EXPORTS;
    static final String ALL = TRANSFERS + " resume show purge help";
  }

  private final String shortName;
  private final String longNames;
  private final String verbs;
  final String label;
  final String description;

  Flag(String shortName, String longNames, String label, String verbs, String description) {
    this.shortName = shortName;
    this.longNames = longNames;
    this.label = label;
    this.verbs = verbs;
    this.description = description;
  }

  public String key() {
    return longNames.split(" ", 2)[0];
  }

  /** The names as help shows them. */
  public List<String> names() {
    Stream<String> longOnes = Stream.of(longNames.split(" ")).map(name -> "--" + name);
    return shortName.isEmpty()
        ? longOnes.toList()
        : Stream.concat(Stream.of("-" + shortName), longOnes).toList();
  }

  /** The names, and the long ones with a single dash. */
  List<String> spellings() {
    return Stream.concat(names().stream(), Stream.of(longNames.split(" ")).map(name -> "-" + name))
        .toList();
  }

  boolean isFor(Verb verb) {
    return List.of(verbs.split(" ")).contains(verb.toString());
  }

  /** Whether it is about the account or this machine. History keeps none of these as flags. */
  boolean isGlobal() {
    return verbs.equals(Scope.ALL);
  }

  boolean isSwitch() {
    return label.equals(SWITCH);
  }

  @Override
  public String toString() {
    return names().get(0);
  }
}
