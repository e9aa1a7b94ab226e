package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How an auto-partitioned table derives its partition key from a time column. The service does that
 * only in SQL, so rows that go through Tunnel must be given the same value here.
 *
 * @param column the name of the time column
 */
public record TimePartitioning(String column, Unit unit) implements Serializable {
  /** The length of time that one partition covers, in UTC. */
  public enum Unit {
    YEAR("uuuu"),
    MONTH("uuuu-MM"),
    DAY("uuuu-MM-dd"),
    HOUR("uuuu-MM-dd HH:00:00");

    private final DateTimeFormatter format;

    Unit(String pattern) {
      format = DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(ZoneOffset.UTC);
    }
  }

  private static final Pattern TRUNC_TIME =
      Pattern.compile(
          "(?i)trunc_time\\s*\\(\\s*`?([\\p{L}\\p{N}_]+)`?\\s*,\\s*['\"]?(year|month|day|hour)['\"]?\\s*\\)");
  private static final Set<McType.Kind> TIME_TYPES =
      Set.of(
          McType.Kind.DATE, McType.Kind.DATETIME, McType.Kind.TIMESTAMP, McType.Kind.TIMESTAMP_NTZ);

  /** The service fills this column with the time of the write. */
  private static final String INGESTION_TIME = "_partitiontime";

  /** The service puts all times before 1960 into the partition of this one. */
  private static final Instant EARLIEST = Instant.parse("1959-12-31T23:00:00Z");

  public static final String NULL_PARTITION = "__NULL__";

  /**
   * Parses {@code trunc_time(ts, 'day')}. Empty for any other expression, and for one whose column
   * is not a time among {@code columns}.
   */
  public static Optional<TimePartitioning> parse(String expression, List<Column> columns) {
    Matcher call = TRUNC_TIME.matcher(expression.strip());
    int index =
        call.matches() && !call.group(1).equalsIgnoreCase(INGESTION_TIME)
            ? Columns.indexOf(columns, call.group(1))
            : -1;
    return index < 0 || !TIME_TYPES.contains(columns.get(index).type().kind())
        ? Optional.empty()
        : Optional.of(
            new TimePartitioning(
                columns.get(index).name(), Unit.valueOf(call.group(2).toUpperCase(Locale.ROOT))));
  }

  /**
   * Empty unless the table's one partition key is generated in a way that can be evaluated here.
   */
  public static Optional<TimePartitioning> of(TableInfo table) {
    return table.partitionColumns().size() != 1
        ? Optional.empty()
        : Optional.ofNullable(table.partitionColumns().get(0).generateExpression())
            .flatMap(expression -> parse(expression, table.columns()));
  }

  /** The partition value for a LocalDate, a LocalDateTime, an Instant or null. */
  public String valueOf(@Nullable Object time) {
    if (time == null) {
      return NULL_PARTITION;
    }
    Instant instant;
    if (time instanceof LocalDate date) {
      instant = date.atStartOfDay().toInstant(ZoneOffset.UTC);
    } else if (time instanceof LocalDateTime local) {
      instant = local.toInstant(ZoneOffset.UTC);
    } else {
      instant = (Instant) time;
    }
    return unit.format.format(instant.isBefore(EARLIEST) ? EARLIEST : instant);
  }

  public String toSql() {
    return "trunc_time(%s, '%s')".formatted(Sql.name(column), unit.name().toLowerCase(Locale.ROOT));
  }
}
