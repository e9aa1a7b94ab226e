package io.maxcompute.connector.common.table;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A past state of a table, by its number or by a time. */
public record TableVersion(long number, @Nullable Instant time) implements Serializable {
  /** The zone in which a statement must read {@link #toSql}. */
  public static final String ZONE = "UTC";

  /** The service takes milliseconds. */
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT).withZone(ZoneId.of(ZONE));

  /** What follows the table's name. */
  public String toSql() {
    return time == null
        ? "VERSION AS OF " + number
        : "TIMESTAMP AS OF " + Sql.literal(TIME.format(time));
  }

  @Override
  public String toString() {
    return time == null ? toSql() : toSql() + " " + ZONE;
  }
}
