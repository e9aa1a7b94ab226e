/** The tunnel command: its entry point and its subcommands. */
@NullMarked
package io.maxcompute.connector.cli;

import org.jspecify.annotations.NullMarked;
