package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A set of partitions that stays small while their names count up. The names that differ only in a
 * date, or else in their last number, are kept as ranges of it. Nothing is approximated.
 *
 * @param ranges for each series of names, the first and the last number of each range
 */
record PartitionNames(Map<String, NavigableMap<Long, Long>> ranges) {
  static final PartitionNames NONE = new PartitionNames(Map.of());

  private static final String DATED = "date ";

  /** Stored state depends on how a name is split, so a change here needs a new format version. */
  private record Name(String series, long number) {
    private static final Pattern DATE = Pattern.compile("(\\d{4})\\D*(\\d{2})\\D*(\\d{2})");
    private static final Pattern LAST_NUMBER = Pattern.compile("(\\d{1,18})\\D*$");

    static Name of(PartitionSpec partition) {
      String text = partition.toPath();
      Matcher date = DATE.matcher(text);
      while (date.find()) {
        int year = Integer.parseInt(date.group(1));
        int month = Integer.parseInt(date.group(2));
        int day = Integer.parseInt(date.group(3));
        // Other years are more likely the digits of a counter.
        if (year >= 1970
            && year < 2200
            && month >= 1
            && month <= 12
            && YearMonth.of(year, month).isValidDay(day)) {
          return new Name(blank(text, date), LocalDate.of(year, month, day).toEpochDay());
        }
      }
      Matcher number = LAST_NUMBER.matcher(text);
      return number.find()
          ? new Name(blank(text, number), Long.parseLong(number.group(1)))
          : new Name(text, 0);
    }

    /** No partition's name has a star. */
    private static String blank(String text, Matcher match) {
      char[] series = text.toCharArray();
      for (int group = 1; group <= match.groupCount(); group++) {
        Arrays.fill(series, match.start(group), match.end(group), '*');
      }
      return (match.pattern() == DATE ? DATED : "") + new String(series);
    }
  }

  boolean contains(PartitionSpec partition) {
    Name name = Name.of(partition);
    Map.Entry<Long, Long> range =
        ranges.getOrDefault(name.series, Collections.emptyNavigableMap()).floorEntry(name.number);
    return range != null && name.number <= range.getValue();
  }

  /**
   * Whether the set has a later date than this partition's, or the same one for another region or
   * the like. Names that differ only in digits are taken for the hours of one day.
   */
  boolean isAheadOf(PartitionSpec partition) {
    Name name = Name.of(partition);
    return name.series.startsWith(DATED)
        && ranges.entrySet().stream()
            .filter(other -> other.getKey().startsWith(DATED))
            .anyMatch(
                other -> {
                  long last = other.getValue().lastEntry().getValue();
                  return last > name.number
                      || (last == name.number
                          && !withoutDigits(other.getKey()).equals(withoutDigits(name.series)));
                });
  }

  private static String withoutDigits(String text) {
    return text.replaceAll("\\d", "");
  }

  PartitionNames plus(Collection<PartitionSpec> partitions) {
    if (partitions.isEmpty()) {
      return this;
    }
    Map<String, NavigableMap<Long, Long>> all = new TreeMap<>();
    ranges.forEach((series, numbers) -> all.put(series, new TreeMap<>(numbers)));
    for (PartitionSpec partition : partitions) {
      Name name = Name.of(partition);
      add(all.computeIfAbsent(name.series, series -> new TreeMap<>()), name.number);
    }
    return new PartitionNames(all);
  }

  private static void add(NavigableMap<Long, Long> ranges, long number) {
    Map.Entry<Long, Long> below = ranges.floorEntry(number);
    if (below != null && below.getValue() >= number) {
      return;
    }
    long first = below != null && below.getValue() == number - 1 ? below.getKey() : number;
    ranges.put(first, Objects.requireNonNullElse(ranges.remove(number + 1), number));
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(ranges.size());
    for (Map.Entry<String, NavigableMap<Long, Long>> series : ranges.entrySet()) {
      out.writeUTF(series.getKey());
      out.writeInt(series.getValue().size());
      for (Map.Entry<Long, Long> range : series.getValue().entrySet()) {
        out.writeLong(range.getKey());
        out.writeLong(range.getValue());
      }
    }
  }

  static PartitionNames read(DataInput in) throws IOException {
    Map<String, NavigableMap<Long, Long>> all = new TreeMap<>();
    for (int series = in.readInt(); series > 0; series--) {
      NavigableMap<Long, Long> ranges = new TreeMap<>();
      all.put(in.readUTF(), ranges);
      for (int left = in.readInt(); left > 0; left--) {
        ranges.put(in.readLong(), in.readLong());
      }
    }
    return new PartitionNames(all);
  }
}
