/** Rows as delimited text, in both directions. Nothing here talks to the service. */
@Internal
@NullMarked
package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
