package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.filter.Filter;

/**
 * What an engine lets a scan leave out.
 *
 * @param filter what it demands of each row, and checks itself. Splits may hold other rows too, so
 *     a scan with a filter is planned without a limit
 * @param microseconds whether it drops the digits of a timestamp beyond those
 */
public record Pushdown(Filter filter, boolean microseconds) {
  public static final Pushdown NONE = new Pushdown(Filter.ALL, false);
}
