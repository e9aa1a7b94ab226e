package io.maxcompute.connector.cli.format;

/**
 * The user's choices for irregular records.
 *
 * @param strict whether a record needs exactly the header's fields
 * @param empty for a record without any value
 * @param totals for the last row of a file, if it starts with a word such as "Total"
 * @param footnotes for the notes below a file's data
 * @param headers for a header that recurs
 */
public record RowRules(
    boolean strict,
    Skip empty,
    Skip totals,
    Skip footnotes,
    Skip headers,
    QuotedMarker quotedMarker) {}
