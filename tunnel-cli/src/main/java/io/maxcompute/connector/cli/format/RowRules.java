package io.maxcompute.connector.cli.format;

/**
 * The user's choices for records that are not plainly a row.
 *
 * @param strict whether a record needs exactly the header's fields
 * @param skipsEmpty whether a record without any value is passed over
 */
public record RowRules(boolean strict, boolean skipsEmpty, QuotedMarker quotedMarker) {}
