package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.filter.Filter;

/**
 * What an engine lets a scan leave out.
 *
 * @param filter the engine's condition, which it applies again. Splits may hold rows that fail it,
 *     so a scan with a filter must be planned without a limit
 * @param microseconds whether the engine keeps only the microseconds of a timestamp
 */
public record Pushdown(Filter filter, boolean microseconds) {
  public static final Pushdown NONE = new Pushdown(Filter.ALL, false);
}
