/** Rows as delimited text, in both directions. Nothing here talks to the service. */
@NullMarked
package io.maxcompute.connector.cli.format;

import org.jspecify.annotations.NullMarked;
