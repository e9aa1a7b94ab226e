/** The tunnel command: its entry point and its subcommands. */
@Internal
@NullMarked
package io.maxcompute.connector.cli;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
