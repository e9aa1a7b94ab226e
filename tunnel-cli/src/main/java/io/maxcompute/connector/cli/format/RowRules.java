package io.maxcompute.connector.cli.format;

/**
 * The user's choices for irregular records.
 *
 * @param strict whether a record needs exactly the header's fields
 * @param empty for a record without any value
 * @param totals for a file's last record, if it starts as a spreadsheet's totals do
 * @param headers for a header that recurs
 */
public record RowRules(
    boolean strict, Skip empty, Skip totals, Skip headers, QuotedMarker quotedMarker) {}
