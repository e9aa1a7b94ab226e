package io.maxcompute.connector.cli.format;

/**
 * The user's choices for irregular records.
 *
 * @param strict whether a record needs exactly the header's fields
 * @param skipsEmpty whether a record without any value is skipped
 * @param skipsSpaces whether the spaces that an unquoted field starts with are dropped
 */
public record RowRules(
    boolean strict, boolean skipsEmpty, boolean skipsSpaces, QuotedMarker quotedMarker) {}
