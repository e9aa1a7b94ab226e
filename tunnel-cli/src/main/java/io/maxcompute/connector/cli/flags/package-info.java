/** The command line, and what its flags mean. */
@NullMarked
package io.maxcompute.connector.cli.flags;

import org.jspecify.annotations.NullMarked;
