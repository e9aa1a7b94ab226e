package io.maxcompute.connector.emulator.sql;

import org.jspecify.annotations.Nullable;

/**
 * What a statement gave.
 *
 * @param text the task's result, unless it is a query
 * @param rows the result of a query
 */
public record Outcome(String text, @Nullable Relation rows) {
  public static Outcome of(String text) {
    return new Outcome(text, null);
  }
}
