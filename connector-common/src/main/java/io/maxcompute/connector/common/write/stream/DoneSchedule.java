package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Says when a stream's partition is done: once the watermark is past its time and a delay. */
public final class DoneSchedule {
  private static final Pattern KEY = Pattern.compile("\\$(\\w+)");
  private static final List<String> USUAL_FORMATS = List.of("uuuu-M-d[ H:m:s]", "uuuuMMdd[ H:m:s]");

  private final WriteSpec spec;
  private final Duration delay;
  private final ZoneId zone;
  private final String pattern;
  private final List<String> formats;
  private final List<String> keys;

  private DoneSchedule(Settings settings, WriteSpec spec) {
    this.spec = spec;
    delay = settings.get(Options.PARTITION_COMMIT_DELAY);
    zone = settings.get(Options.WATERMARK_ZONE);
    formats = settings.find(Options.TIMESTAMP_FORMATTER).map(List::of).orElse(USUAL_FORMATS);
    List<String> all = Columns.names(spec.table().partitionColumns());
    pattern = settings.find(Options.TIMESTAMP_PATTERN).orElse("$" + all.get(0));
    // Text may follow a key at once, as in $dsT$hh.
    keys = all.stream().sorted(Comparator.comparingInt(String::length).reversed()).toList();
    if (KEY.matcher(substitute(key -> "")).find() || !pattern.contains("$")) {
      throw new OptionException(
          "Cannot use '%s' for option '%s': write $ before each partition key. Those of %s are %s."
              .formatted(pattern, Options.TIMESTAMP_PATTERN, spec.table().id(), all));
    }
  }

  /**
   * Empty if the stream adds no markers. Refuses options that do not go together, and sends
   * nothing.
   */
  public static Optional<DoneSchedule> of(Settings settings, WriteSpec spec) {
    if (spec.marksDone(settings) && settings.isSet(Options.PARTITION_COMMIT_DELAY)) {
      return Optional.of(new DoneSchedule(settings, spec));
    }
    if (spec.marksDone(settings) && !settings.isDefault(Options.DONE_MARKER)) {
      throw new OptionException(
          "Option 'sink.done-marker' needs '%s' in a stream. Set it to the time that a partition covers, such as 1 d."
              .formatted(Options.PARTITION_COMMIT_DELAY));
    }
    for (Option<?> option :
        List.of(
            Options.PARTITION_COMMIT_DELAY,
            Options.WATERMARK_ZONE,
            Options.TIMESTAMP_PATTERN,
            Options.TIMESTAMP_FORMATTER)) {
      if (!settings.isDefault(option)) {
        throw new OptionException(
            "Option '%s' times the done markers of a partitioned table. Set sink.done-marker=true and '%s', or leave it out."
                .formatted(option, Options.PARTITION_COMMIT_DELAY));
      }
    }
    return Optional.empty();
  }

  /**
   * A partition of NULL times is done only at the end of the input, whose watermark is the
   * greatest.
   */
  public boolean isDue(PartitionSpec partition, long watermark) {
    String text = substitute(partition::value);
    if (text.contains(TimePartitioning.NULL_PARTITION) || usesNullPartition(partition)) {
      return watermark == Long.MAX_VALUE;
    }
    return watermark > time(partition, text).atZone(zone).toInstant().plus(delay).toEpochMilli();
  }

  private boolean usesNullPartition(PartitionSpec partition) {
    return !substitute(partition::value)
        .equals(
            substitute(
                key ->
                    partition.value(key).equals(spec.nullPartition()) ? "" : partition.value(key)));
  }

  private String substitute(UnaryOperator<String> valueOf) {
    String anyKey =
        keys.stream().map(Pattern::quote).collect(Collectors.joining("|", "(?i)\\$(", ")"));
    return Pattern.compile(anyKey)
        .matcher(pattern)
        .replaceAll(key -> Matcher.quoteReplacement(valueOf.apply(key.group(1))));
  }

  private LocalDateTime time(PartitionSpec partition, String text) {
    DateTimeException failure = null;
    for (String format : formats) {
      try {
        TemporalAccessor parsed = DateTimeFormatter.ofPattern(format, Locale.ROOT).parse(text);
        LocalDate date =
            parsed.isSupported(ChronoField.EPOCH_DAY)
                ? LocalDate.from(parsed)
                : YearMonth.from(parsed).atDay(1);
        return date.atTime(
            Objects.requireNonNullElse(
                parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT));
      } catch (DateTimeException e) {
        failure = e;
      }
    }
    throw new MaxComputeException(
            "Cannot tell when %s is done: '%s' is no time of the form %s. Set '%s' and '%s' to fit the partition's values."
                .formatted(
                    new TablePartition(spec.table().id(), partition),
                    text,
                    String.join(" or ", formats),
                    Options.TIMESTAMP_PATTERN,
                    Options.TIMESTAMP_FORMATTER),
            failure)
        .permanent();
  }
}
