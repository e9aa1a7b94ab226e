package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TableVersion;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The meaning of the options {@code versionAsOf} and {@code timestampAsOf}. */
public final class TimeTravel {
  private static final List<Option<String>> OPTIONS =
      List.of(Options.VERSION_AS_OF, Options.TIMESTAMP_AS_OF);

  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-M-d[ H:m[:s")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .appendPattern("][[ ]VV]]")
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private TimeTravel() {}

  /**
   * The values of the two options, which are equal for reads of one version. Empty for the present.
   */
  public static List<String> asked(Settings settings) {
    return OPTIONS.stream().flatMap(option -> settings.find(option).stream()).toList();
  }

  /**
   * The relation at the version that the settings ask for, if any.
   *
   * @param zone the engine's, for a time that names none
   */
  public static Relation apply(Relation relation, Settings settings, ZoneId zone) {
    check(settings);
    if (asked(settings).isEmpty()) {
      return relation;
    }
    TableInfo table = ((Relation.Table) relation).info();
    // The vendor's pages disagree on transactional tables without a key, so the service decides.
    if (table.kind() != TableInfo.Kind.DELTA && table.kind() != TableInfo.Kind.TRANSACTIONAL) {
      throw new MaxComputeException(
          "Cannot read an old version of %s: MaxCompute keeps those only for Delta tables. Read it without a version or a time."
              .formatted(table.id()));
    }
    return new Relation.Table(
        table.asOf(
            settings.isSet(Options.VERSION_AS_OF)
                ? new TableVersion(number(settings.get(Options.VERSION_AS_OF)), null)
                : new TableVersion(0, time(settings.get(Options.TIMESTAMP_AS_OF), zone))));
  }

  /** Refuses the options that do not go with an old version. */
  public static void check(Settings settings) {
    for (Option<String> option : OPTIONS) {
      if (!settings.isSet(option)) {
        continue;
      }
      if (settings.isDefault(option)) {
        throw new OptionException(
            "Option '%s' belongs to one read. Take it off the catalog and the session."
                .formatted(option));
      }
      if (asked(settings).size() > 1) {
        throw new OptionException("Cannot read as of both a version and a time. Give one.");
      }
      if (settings.isSet(Options.QUERY)) {
        throw new OptionException(
            "Option '%s' does not go with 'query'. Write AS OF in the SQL.".formatted(option));
      }
      if (settings.isSet(Options.PARTITION)) {
        throw new OptionException(
            "Option 'partition' selects among today's partitions, and does not go with an old version. Filter with WHERE.");
      }
    }
  }

  /** For a table whose own options may name a version. */
  public static void refuseWrite(Settings table) {
    if (!asked(table).isEmpty()) {
      throw new OptionException(
          "Cannot write to an old version of a table. Leave 'versionAsOf' and 'timestampAsOf' out.");
    }
  }

  private static long number(String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new OptionException(
          "Cannot read as of version '%s': a version is a number. SHOW HISTORY FOR TABLE lists them in MaxCompute."
              .formatted(text));
    }
    return Long.parseLong(text);
  }

  private static Instant time(String text, ZoneId zone) {
    try {
      TemporalAccessor parsed = TIME.parse(text.replaceFirst("(?<=\\d)T(?=\\d)", " "));
      return LocalDateTime.from(parsed)
          .atZone(Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), zone))
          .toInstant();
    } catch (DateTimeException e) {
      throw new OptionException(
          "Cannot read as of the time '%s': write it as 2026-01-31 08:00:00, with or without a zone such as +08:00."
              .formatted(text));
    }
  }
}
