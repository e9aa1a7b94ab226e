package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Formats;
import io.maxcompute.connector.cli.flags.Verb;
import io.maxcompute.connector.cli.format.Dialect;
import io.maxcompute.connector.cli.format.FileRules;
import io.maxcompute.connector.cli.format.QuotedMarker;
import io.maxcompute.connector.cli.format.RowRules;
import io.maxcompute.connector.cli.format.Skip;
import io.maxcompute.connector.cli.format.ValueFormat;
import io.maxcompute.connector.cli.run.Workers;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * The checked flags of an upload or upsert.
 *
 * @param blockBytes zero to choose by the input's size
 * @param maxBadRecords negative unless bad records are discarded
 * @param allowsEmpty whether an overwrite may have no record
 */
record LoadOptions(
    Dialect dialect,
    ValueFormat format,
    FileRules fileRules,
    RowRules rules,
    long blockBytes,
    long maxBadRecords,
    boolean createsPartitions,
    boolean overwrites,
    boolean allowsEmpty,
    Scan scan,
    int threads,
    boolean showsTime,
    FileFilter filter) {
  /** Whether all input is checked before any is sent. */
  enum Scan {
    TRUE,
    FALSE,
    ONLY
  }

  private static final long HEAP_PER_THREAD = 40 << 20;

  static LoadOptions of(Flags flags, Verb verb, Consumer<String> notices) {
    long maxBadRecords = flags.number(Flag.MAX_BAD, 0, Long.MAX_VALUE, 1000);
    return new LoadOptions(
        Formats.dialect(flags, verb, notices),
        Formats.values(flags, verb),
        fileRules(flags),
        new RowRules(
            !flags.isOff(Flag.STRICT_SCHEMA),
            skip(flags, Flag.SKIP_EMPTY),
            skip(flags, Flag.SKIP_TOTALS),
            skip(flags, Flag.SKIP_FOOTNOTES),
            skip(flags, Flag.SKIP_HEADERS),
            quotedMarker(flags)),
        flags.has(Flag.BLOCK_SIZE) ? Math.min(1L << 50, flags.size(Flag.BLOCK_SIZE, "MiB")) : 0,
        flags.isOn(Flag.DISCARD_BAD) ? maxBadRecords : -1,
        flags.isOn(Flag.CREATE_PARTITION),
        flags.isOn(Flag.OVERWRITE),
        flags.isOn(Flag.ALLOW_EMPTY),
        Scan.valueOf(flags.choice(Flag.SCAN, "true", "false", "only").toUpperCase(Locale.ROOT)),
        Workers.threads(flags.number(Flag.THREADS, 1, 1000, Workers.byDefault()), HEAP_PER_THREAD),
        flags.isOn(Flag.TIME),
        FileFilter.of(flags));
  }

  private static FileRules fileRules(Flags flags) {
    return new FileRules(
        flags.isOn(Flag.HEADER),
        flags.isOff(Flag.HEADER),
        flags.number(Flag.SKIP_LINES, 0, Long.MAX_VALUE, -1),
        flags.has(Flag.FIELD_DELIMITER) || flags.isOn(Flag.CSV_FORMAT) || Formats.isText(flags),
        flags.has(Flag.ESCAPE),
        !flags.isOff(Flag.STRICT_SCHEMA),
        flags.isOn(Flag.SKIP_EXTRA_COLUMNS),
        skip(flags, Flag.SKIP_SPACES),
        flags.has(Flag.DECIMAL_SEPARATOR)
            ? flags.choice(Flag.DECIMAL_SEPARATOR, ".", ",").charAt(0)
            : null);
  }

  private static Skip skip(Flags flags, Flag flag) {
    return flags.isOn(flag) ? Skip.YES : flags.isOff(flag) ? Skip.NO : Skip.UNSET;
  }

  private static QuotedMarker quotedMarker(Flags flags) {
    if (flags.has(Flag.QUOTED_NULL)) {
      return flags.isOn(Flag.QUOTED_NULL) ? QuotedMarker.NULL : QuotedMarker.TEXT;
    }
    return flags.isOn(Flag.CSV_FORMAT) ? QuotedMarker.NULL_IF_ALL_QUOTED : QuotedMarker.ASK;
  }
}
