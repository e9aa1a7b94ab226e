package io.maxcompute.connector.cli.format;

import org.jspecify.annotations.Nullable;

/**
 * What the user said about the layout of files. The start of each file settles the rest.
 *
 * @param deniesHeader whether the user said that there is none
 * @param skipLines negative unless the user gave a number
 * @param fixesDelimiter whether a flag names the delimiter
 * @param fixesEscape whether a flag names the escape
 * @param skipsExtraColumns whether columns that the table lacks are left out
 * @param spaces for those that an unquoted field starts with
 * @param decimalSeparator null unless the user gave one
 */
public record FileRules(
    boolean hasHeader,
    boolean deniesHeader,
    long skipLines,
    boolean fixesDelimiter,
    boolean fixesEscape,
    boolean strict,
    boolean skipsExtraColumns,
    Skip spaces,
    @Nullable Character decimalSeparator) {}
